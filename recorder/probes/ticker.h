// The one thread that the probes add, which reads their results while the program is busy or hangs.
#pragma once

namespace graphlint::recorder::probes {

constexpr unsigned kTicksEachSecond = 4;

// Has the thread call it from now on, with no lock held. Asking again changes nothing.
void keep_calling(void (*tick)());

}  // namespace graphlint::recorder::probes
