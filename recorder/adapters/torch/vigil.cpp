#include "recorder/adapters/torch/vigil.h"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <utility>

#include "recorder/adapters/torch/library.h"
#include "recorder/core/loaded_objects.h"
#include "recorder/core/session.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/captures.h"
#include "trace/events/raw_log.h"

#define GRAPHLINT_SET_CURRENT_STREAM "_ZN3c104cuda20setCurrentCUDAStreamENS0_10CUDAStreamE"

namespace graphlint::recorder::torch {
namespace {

// Views and nested calls count, so this is a few steps of a large model.
constexpr int kOperatorsWatched = 20'000;

constinit std::atomic<bool> is_subscribed = false, never_rests = false;
constinit std::atomic<unsigned> vigil = 0;
constinit std::atomic<int> operators_left = 0;

// Not the recorder's mutex, since PyTorch frees memory under a lock of its own that this waits for.
constinit std::mutex switching;
unsigned vigil_count = 0;

void set_watching(bool is_wanted) {
  const std::lock_guard lock(switching);
  if (is_wanted == (vigil != 0) || (!is_wanted && operators_left > 0)) return;
  set_subscription_active(is_wanted);
  vigil = is_wanted ? ++vigil_count : 0;
}

void keep_watching() {
  if (!is_subscribed) return;
  operators_left = kOperatorsWatched;
  set_watching(true);
}

void subscribe(RecordCallbacks callbacks) {
  static constinit std::atomic<bool> has_tried = false;
  static constinit std::atomic<std::uint64_t> last_changes = 0;
  const std::uint64_t changes = has_tried ? last_changes.load() : loader_changes();
  void* any_function = nullptr;
  if (last_changes.exchange(changes) == changes || !look_up(any_function, "_ZN2at13globalContextEv") ||
      has_tried.exchange(true))
    return;

  const char* setting = getenv(events::kOperatorsVariable);
  const std::string_view mode = setting != nullptr ? setting : "";
  if (mode == "all") never_rests = true;
  if (mode == "none") {
    report_blind_spot("PyTorch's operators were not recorded, as asked, so its kernels' operands were guessed");
  } else if (!learn_tensor_fields() || !subscribe_to_records(callbacks)) {
    report_blind_spot("this PyTorch's operators are not recognised, so its kernels' operands were guessed");
  } else {
    is_subscribed = true;
  }
}

}  // namespace

void watch_capture(RecordCallbacks callbacks) {
  subscribe(callbacks);
  keep_watching();
}

void watch_for_good(RecordCallbacks callbacks) {
  never_rests = true;
  if (current_vigil() == 0) watch_capture(callbacks);
}

unsigned current_vigil() { return vigil.load(std::memory_order_acquire); }

void spend_vigil() {
  if (never_rests || any_capture_is_open()) return;
  if (operators_left.fetch_sub(1, std::memory_order_relaxed) <= 1) set_watching(false);
}

// Guards also call this to set the stream that is current already.
GRAPHLINT_EXPORT void set_current_stream(Stream stream) asm(GRAPHLINT_SET_CURRENT_STREAM);
void set_current_stream(Stream stream) {
  static __thread std::int64_t last_id = 0;
  if (std::exchange(last_id, stream.id) != stream.id) keep_watching();
  static constinit std::atomic<void*> cache = nullptr;
  reinterpret_cast<decltype(&set_current_stream)>(real_function(cache, "libc10_cuda.so", GRAPHLINT_SET_CURRENT_STREAM))(
      stream);
}

}  // namespace graphlint::recorder::torch
