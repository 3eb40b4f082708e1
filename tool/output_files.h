// The files that one command will write, checked before any long work.
#pragma once

#include <map>

#include "trace/files.h"

namespace graphlint::tool {

class OutputFiles {
 public:
  // Throws if another option has this file, under any name.
  void claim(const char* option, const trace::Path& path);

  // Claims it, and throws if it cannot be written, or holds a trace or a dump.
  void claim_report(const char* option, const trace::Path& path);

 private:
  std::map<trace::Path, const char*> options_by_file_;
};

}  // namespace graphlint::tool
