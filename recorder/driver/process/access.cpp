// Watches the calls after which a process may be unable to write into the raw folder, even to say so.
#include "recorder/core/raw_folder.h"
#include "recorder/core/session.h"
#include "recorder/driver/bind.h"

namespace graphlint::recorder {
namespace {

void* before_change(Binding& binding, const std::uintptr_t* /*arguments*/, const void* /*caller*/) {
  const KeptErrno kept;
  keep_spare_marks();
  return next_function(binding);
}

}  // namespace

GRAPHLINT_OBSERVED_EXPORT(setuid, before_change);
GRAPHLINT_OBSERVED_EXPORT(seteuid, before_change);
GRAPHLINT_OBSERVED_EXPORT(setfsuid, before_change);
GRAPHLINT_OBSERVED_EXPORT(setreuid, before_change);
GRAPHLINT_OBSERVED_EXPORT(setresuid, before_change);
GRAPHLINT_OBSERVED_EXPORT(chroot, before_change);
GRAPHLINT_OBSERVED_EXPORT(unshare, before_change);
GRAPHLINT_OBSERVED_EXPORT(setns, before_change);

namespace {

// They are often called between fork and exec, where the loader may not be.
__attribute__((constructor)) void find_next_functions() {
  for (Binding* binding :
       {&graphlint_setuid_binding, &graphlint_seteuid_binding, &graphlint_setfsuid_binding, &graphlint_setreuid_binding,
        &graphlint_setresuid_binding, &graphlint_chroot_binding, &graphlint_unshare_binding, &graphlint_setns_binding})
    next_function(*binding);
}

}  // namespace

}  // namespace graphlint::recorder
