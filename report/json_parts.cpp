#include "report/json_parts.h"

#include "text/printable.h"

namespace graphlint::report {

std::string file_text_of(const Json& json) {
  const std::string text = json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  return text::without_runner_commands(text, "\\u005b") + '\n';
}

Json entries_as_json(const Baseline& baseline) {
  Json entries = Json::array();
  for (const BaselineEntry& entry : baseline) {
    entries.push_back({{"rule", entry.rule},
                       {"level", name_of(entry.level)},
                       {"file", entry.file},
                       {"function", entry.function},
                       {"kernels", entry.kernels},
                       {"code", entry.code},
                       {"fingerprint", entry.fingerprint}});
    if (entry.identity.empty()) continue;
    entries.back()["identity"] = entry.identity;
    entries.back()["about"] = entry.about;
    entries.back()["buffer_code"] = entry.buffer_code;
  }
  return entries;
}

}  // namespace graphlint::report
