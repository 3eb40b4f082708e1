// Reads a text file that a person may have saved from any editor.
#pragma once

#include <string>

#include "trace/files.h"

namespace graphlint::report {

// UTF-8 with \n line breaks and no byte-order mark. Throws for any other encoding, saying how to mend it.
std::string read_saved_text(const trace::Path& path);

}  // namespace graphlint::report
