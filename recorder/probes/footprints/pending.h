// The program's work that has not finished. No wait here is for the whole device, which would break a capture,
// and hang if a kernel waits for what the program has yet to do.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>

namespace graphlint::recorder::footprints {

// A call that launches code, copies it into an executable or begins a capture. Make it during a turn, and let it go
// outside one.
class CallInProgress {
 public:
  CallInProgress();
  CallInProgress(const CallInProgress&) = delete;
  CallInProgress& operator=(const CallInProgress&) = delete;
  ~CallInProgress();
};

// Marks the end of what has been launched into a stream that is not being captured. It must come right behind that,
// since a later event on the legacy stream would order other streams.
void note_launched(CUstream stream);

enum class Waited : std::uint8_t { kDone, kGaveUp, kFaulted };

// Only during a turn. It gives up after two seconds in which `is_getting_on` was never true, and from then on at once,
// until it has found everything done.
Waited wait_for_pending(const std::function<bool()>& is_getting_on = nullptr);

// Likewise, until no capture is open either.
Waited wait_for_rest();

void before_stream_ends(CUstream stream);
void forget_work_in(CUcontext context);

}  // namespace graphlint::recorder::footprints
