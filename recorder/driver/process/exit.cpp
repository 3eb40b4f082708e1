// _exit is how a forked worker is meant to end. In any other process it cuts the program short.
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/core/session.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder {

GRAPHLINT_EXPORT void _exit(int status) {
  if (process_generation() != 0) {
    listeners::on_exit();
    finish_log();
  }
  for (;;) syscall(SYS_exit_group, status);
}

}  // namespace graphlint::recorder
