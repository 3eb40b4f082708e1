// The files that one command will write, checked before any long work.
#pragma once

#include <cstdint>
#include <map>

#include "trace/files.h"

namespace graphlint::tool {

enum class OutputKind : std::uint8_t { kReport, kSarif, kJunit, kPage, kBaseline, kDiff, kPicture };

class OutputFiles {
 public:
  // Throws if another option has this file, under any name.
  void claim(const char* option, const trace::Path& path);

  // Claims it, and throws if it cannot be written, or holds anything but an earlier output of this kind.
  void claim_report(const char* option, const trace::Path& path, OutputKind kind);

 private:
  std::map<trace::Path, const char*> options_by_file_;
};

}  // namespace graphlint::tool
