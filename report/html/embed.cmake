# Builds the page's template, style and script into report/html_page.h, as the text before and after its data.
set(folder ${CMAKE_CURRENT_LIST_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/page.html ${folder}/page.css)
file(READ ${folder}/page.html template)
file(READ ${folder}/page.css STYLE)
# They become one script, in which each uses only those before it.
set(SCRIPT "")
foreach(part report elements search filters view navigation calls finding_card results details viewer picture page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${part}.js)
  file(READ ${folder}/${part}.js code)
  string(APPEND SCRIPT "${code}")
endforeach()
set(DATA ")page\";\ninline constexpr std::string_view kPageAfterData = R\"page(")
string(CONFIGURE "${template}" PAGE @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/report/html_page.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace graphlint::report {
inline constexpr std::string_view kPageBeforeData = R"page(@PAGE@)page";
}
]])
target_include_directories(graphlint_report SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
