add_library(graphlint_report STATIC
  annotations.cpp
  baseline.cpp
  baseline_file.cpp
  baseline_matching.cpp
  diff.cpp
  escape.cpp
  event_listing.cpp
  event_listing_line.cpp
  event_listing_names.cpp
  fingerprint.cpp
  graph_listing.cpp
  graph_listing_json.cpp
  graph_sites.cpp
  html.cpp
  html_graphs.cpp
  html_pictures.cpp
  html_tables.cpp
  ignore_comments.cpp
  json.cpp
  json_names.cpp
  json_parts.cpp
  junit.cpp
  place.cpp
  policy.cpp
  report.cpp
  rule_text.cpp
  sarif.cpp
  saved_text.cpp
  sources.cpp
  spelling.cpp
  text.cpp
  wording.cpp
)
target_link_libraries(graphlint_report PUBLIC graphlint_dot graphlint_text PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(graphlint_report PUBLIC GRAPHLINT_VERSION="${PROJECT_VERSION}")
include(html/embed.cmake)
