// Finds the program and the recorder, and makes the environment that joins them.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tool/option_values.h"
#include "trace/files.h"

namespace graphlint::tool {

// As a shell would find it. Throws if it is missing or cannot be run.
trace::Path find_program(const std::string& name);

// Why the loader ignores LD_PRELOAD for this file; empty if it does not. Its children may still be recorded.
std::string why_not_preloadable(const trace::Path& program);

// What is left at zero or empty takes the recorder's default.
struct RecorderSettings {
  std::uint64_t size_cap = 0;
  std::string operators, step;
  std::set<std::string> probes;
  NumberRange probe_launches;
  trace::Path sanitizer_library;
};

class Preload {
 public:
  // Throws if this installation has no recorder.
  Preload();
  Preload(const Preload&) = delete;
  Preload& operator=(const Preload&) = delete;
  ~Preload();

  [[nodiscard]] std::vector<std::string> environment(const trace::Path& raw_directory,
                                                     const RecorderSettings& settings) const;

 private:
  trace::Path recorder_, link_directory_;
};

// A new folder that only this user can enter, named `prefix` and a random suffix.
trace::Path make_private_directory(const std::string& prefix);

}  // namespace graphlint::tool
