// Notes in other processes' logs how the job ended them. Safe in a signal handler.
#pragma once

#include <sys/types.h>

namespace graphlint::recorder {

// Before the signal is sent, which may end the sender too. `target` is as for kill().
void note_signal(pid_t target, int signal);
void note_signal_through(int process_descriptor, int signal);

void note_death(pid_t child, int signal);

}  // namespace graphlint::recorder
