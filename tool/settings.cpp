#include "tool/settings.h"

#include <fmt/core.h>

#include <optional>

#include "analyzers/compare/reference.h"
#include "tool/option_values.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using trace::Path;

std::optional<Path> find_upwards(const Path& name) {
  std::error_code ignored;
  for (Path folder = fs::current_path();; folder = folder.parent_path()) {
    if (fs::exists(folder / name, ignored)) return folder / name;
    if (folder == folder.root_path()) return std::nullopt;
  }
}

Path default_source_root(const std::optional<Path>& config_file) {
  if (config_file) return fs::absolute(*config_file).parent_path();
  const std::optional<Path> git = find_upwards(".git");
  return git ? git->parent_path() : fs::current_path();
}

report::PathMapping parse_mapping(const std::string& option) {
  const std::size_t equals = option.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw Error(fmt::format("--path-map takes FROM=TO, such as /workspace=., not '{}'", option));
  return {option.substr(0, equals), option.substr(equals + 1)};
}

}  // namespace

void Settings::load() {
  const std::optional<Path> config_file = config_option_.empty() ? find_upwards("graphlint.toml") : config_option_;
  if (config_file) config_ = read_config(*config_file);
  if (!source_root_option_.empty() && !fs::is_directory(source_root_option_))
    throw Error(fmt::format("--source-root: {} is not a folder", source_root_option_));
  std::vector<report::PathMapping> mappings;
  mappings.reserve(path_map_options_.size());
  for (const std::string& option : path_map_options_) mappings.push_back(parse_mapping(option));
  sources_ = report::Sources(source_root_option_.empty() ? default_source_root(config_file) : Path(source_root_option_),
                             std::move(mappings));
  if (!reference_option_.empty())
    comparison_ = analyzers::compare_with(reference_option_, {source_root()}, config_.user_code);
}

void Settings::add_reference_option(Command& command) {
  command.options.push_back({"--against", "TRACE",
                             "Compare values with this run without graphs, recorded with --probe values",
                             set_text(reference_option_)});
}

}  // namespace graphlint::tool
