// Finds the program's source files on this machine. A trace may name any file, so only those under the source root
// are ever read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/files.h"

namespace graphlint::report {

// The folder or file `from` of the recording machine is `to` here. A relative `to` starts at the source root.
struct PathMapping {
  trace::Path from, to;
};

// Keeps the files that it has read, so one instance serves one thread.
class Sources {
 public:
  // The first mapping that matches a file applies.
  explicit Sources(const trace::Path& root = ".", std::vector<PathMapping> mappings = {});

  [[nodiscard]] const trace::Path& root() const { return root_; }

  // What reports call a frame's file: relative to the root if it lies under it.
  [[nodiscard]] std::string path_of(std::string_view recorded_file) const;

  // Line `number`, from 1, without its line break and not yet escaped.
  [[nodiscard]] std::optional<std::string_view> line(std::string_view recorded_file, std::uint32_t number) const;

 private:
  [[nodiscard]] std::vector<std::string> read_lines(const std::string& path) const;

  trace::Path root_;
  std::vector<PathMapping> mappings_;
  mutable std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace graphlint::report
