// What every command that reads an input needs: where the sources are, and the project's configuration.
#pragma once

#include <memory>
#include <string>

#include "analyzers/analysis.h"
#include "trace/files.h"

namespace CLI {
class App;
}

namespace graphlint::tool {

class Settings {
 public:
  // --config, --source-root and --path-map.
  void add_options(CLI::App& command);

  // Once the command line is parsed. Finds and reads graphlint.toml.
  void load();

  [[nodiscard]] const trace::Path& source_root() const;
  [[nodiscard]] analyzers::AnalysisOptions analysis_options() const;
};

}  // namespace graphlint::tool
