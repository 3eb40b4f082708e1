#include "report/place.h"

#include <fmt/core.h>

namespace graphlint::report {

Place place_of(const model::Frame& frame, const Sources& sources) {
  Place place{.function = frame.function, .module = frame.module};
  if (frame.line == 0) {
    if (place.function.empty()) place.function = fmt::format("{:#x}", frame.offset);
    return place;
  }
  place.file = sources.path_of(frame.file);
  place.line = frame.line;
  if (const auto code = sources.line(frame.file, frame.line); code && !code->empty()) {
    place.code = *code;
    place.column = static_cast<std::uint32_t>(code->find_first_not_of(" \t") + 1);
  }
  return place;
}

Place place_of(const analyzers::Finding& finding, const Sources& sources) {
  if (const model::Frame* frame = finding.call.location()) return place_of(*frame, sources);
  return {.file = input_of(finding, sources)};
}

std::string input_of(const analyzers::Finding& finding, const Sources& sources) {
  if (finding.input.empty()) return "";
  const std::string path = sources.path_of(std::filesystem::absolute(finding.input).string());
  // Where a trace was downloaded to must not change a report's bytes.
  return path.starts_with('/') ? trace::Path(path).filename().string() : path;
}

std::string to_string(const Place& place) {
  if (place.line != 0) return fmt::format("{}:{}", place.file, place.line);
  if (!place.file.empty()) return place.file;
  if (place.function.empty()) return "an unknown place";
  return place.module.empty() ? place.function : fmt::format("{} in {}", place.function, place.module);
}

std::vector<const model::Frame*> frames_of(const model::Call& call) {
  return call.stack != nullptr ? call.stack->frames : std::vector<const model::Frame*>();
}

}  // namespace graphlint::report
