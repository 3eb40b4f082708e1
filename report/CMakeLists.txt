add_library(graphlint_report STATIC
  annotations.cpp
  baseline.cpp
  baseline_file.cpp
  diff.cpp
  escape.cpp
  fingerprint.cpp
  graph_listing.cpp
  graph_listing_json.cpp
  html.cpp
  json.cpp
  json_parts.cpp
  junit.cpp
  place.cpp
  policy.cpp
  report.cpp
  rule_text.cpp
  sarif.cpp
  saved_text.cpp
  sources.cpp
  text.cpp
  wording.cpp
)
target_link_libraries(graphlint_report PUBLIC graphlint_dot graphlint_text PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(graphlint_report PUBLIC GRAPHLINT_VERSION="${PROJECT_VERSION}")
# Writing a report takes no time, and its JSON library is slow to optimise.
target_compile_options(graphlint_report PRIVATE $<$<CONFIG:Release>:-O1>)
include(html/embed.cmake)
