// Entry points that concern graphs but are not in the table. Calling one is a blind spot.
#pragma once

namespace graphlint::recorder {

void* wrap_unknown(const char* name, void* real);

// The recorder cannot export names that it does not know, so it finds those that are linked with -lcuda by their
// imports.
void watch_unknown_imports();

}  // namespace graphlint::recorder
