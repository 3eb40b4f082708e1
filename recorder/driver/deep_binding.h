// A library opened with RTLD_DEEPBIND binds to its own dependencies first, and so past the recorder's exports. Its
// imports of those, and no others, are pointed at the recorder before its constructors run.
#pragma once

#include <string_view>

namespace graphlint::recorder {

// This thread is about to open the file in that way.
void expect_deep_open(const char* file);

// At the thread's next call to the loader: names the library if it could not be reached after all.
void check_deep_open();

// It may hold all of the program's CUDA calls, so this starts the log.
void report_unreachable_library(std::string_view file, std::string_view why);

}  // namespace graphlint::recorder
