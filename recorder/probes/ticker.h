// The threads that the probes add, which read their results while the program is busy or hangs.
#pragma once

namespace graphlint::recorder::probes {

constexpr unsigned kTicksEachSecond = 4;

// It takes none of the program's signals.
void start_thread(void* (*body)(void*));

// Has one thread call it from now on, with no lock held. Asking again changes nothing.
void keep_calling(void (*tick)());

}  // namespace graphlint::recorder::probes
