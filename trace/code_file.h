// Functions, files and lines for the addresses of one executable or library.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace/events/events.h"

namespace graphlint::trace {

class CodeFile {
 public:
  // A file that is gone, or was rebuilt since it was loaded, resolves nothing.
  CodeFile(const std::string& path, const std::string& build_id);
  ~CodeFile();

  // The frames at a link-time address, inlined ones first. Never empty.
  std::vector<events::FrameDefined> frames_at(events::Address address);

 private:
  class Tables;
  std::string name_, package_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace graphlint::trace
