// Scratch folders and commands, for tests that use graphlint as its users do.
#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "trace/files.h"

namespace graphlint::test {

using trace::Path;

inline Path source_path(const Path& relative) { return GRAPHLINT_SOURCE_DIR / relative; }
inline Path built_path(const Path& relative) { return GRAPHLINT_BINARY_DIR / relative; }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// As one word of a shell command.
std::string quoted(const Path& path);

struct Outcome {
  int exit_code = 0;
  std::string out, err;
};

// The text may be on either stream.
void expect(const Outcome& outcome, int exit_code, std::string_view text);

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] Path operator/(const Path& name) const { return path_ / name; }
  [[nodiscard]] const Path& path() const { return path_; }

  Path write(const Path& name, std::string_view content) const;
  [[nodiscard]] std::string read(const Path& name) const;

  // Runs a shell command here, with the built graphlint on its PATH.
  Outcome shell(const std::string& command) const;

 private:
  Path path_;
};

}  // namespace graphlint::test
