// Notices when pytest moves on to another test.
#include <cstdlib>
#include <cstring>

#include "recorder/core/running_test.h"
#include "recorder/core/session.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/process/next.h"

namespace graphlint::recorder {
namespace {

constinit Next<int(const char*, const char*, int)> next_setenv("setenv");
constinit Next<int(const char*)> next_unsetenv("unsetenv");

int note_change(const char* name, int result) {
  if (result != 0 || std::strcmp(name, kRunningTestVariable) != 0) return result;
  if (const Recording recording; recording) {
    const std::lock_guard lock(recorder_mutex());
    if (const events::TestEntered* test = locked::change_of_test()) locked::define(*test);
  }
  return result;
}

// Programs set variables between fork and exec, where the loader may not be called.
__attribute__((constructor)) void find_environment_functions() {
  next_setenv.get();
  next_unsetenv.get();
}

}  // namespace

GRAPHLINT_EXPORT int setenv(const char* name, const char* value, int replaces) noexcept {
  return note_change(name, next_setenv.get()(name, value, replaces));
}

GRAPHLINT_EXPORT int unsetenv(const char* name) noexcept { return note_change(name, next_unsetenv.get()(name)); }

}  // namespace graphlint::recorder
