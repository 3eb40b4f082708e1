// Reads the boards, and logs where a launch stands when it stalls or when a call fails.
#pragma once

#include "recorder/probes/words.h"
#include "trace/events/types.h"

namespace graphlint::recorder::progress {

void watch(events::MarkersId markers, const probes::WordsRef& board);

// Its last launch may still be running, so its words are used again only once they have been still for a while.
void stop_watching_soon(events::MarkersId markers);

void log_positions();

}  // namespace graphlint::recorder::progress
