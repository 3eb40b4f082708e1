// NVTX ranges, which name the graphs and nodes that are made inside them, and may mark the step.
#include <cstddef>

#include "recorder/driver/bind.h"

#include "recorder/core/ranges.h"
#include "recorder/core/wanted_step.h"
#include "recorder/driver/steps.h"

namespace graphlint::recorder::nvtx {
namespace {

// NVTX's injection interface, which is stable across its versions.
struct CallbackTables {
  std::size_t size;
  int (*get)(int module, void**** table, unsigned* count);
};

struct Attributes {
  std::uint16_t version, size;
  std::uint32_t category, color_type, color, payload_type, reserved;
  std::uint64_t payload;
  std::int32_t message_type;
  const char* message;
};

constexpr unsigned kCallbacksTable = 1;
constexpr int kCoreModule = 1, kDomainModule = 5, kAsciiMessage = 1;
constexpr unsigned kPushEx = 8, kPushAscii = 9, kPushWide = 10, kPop = 11, kDomainPushEx = 4, kDomainPop = 5;
constexpr int kUntracked = -2;  // what a push or a pop returns when no tool is present

int push(const char* name) {
  const std::string_view text = name != nullptr ? name : "";
  push_range(text);
  if (text.empty() || wanted_step().empty()) return kUntracked;
  if (text == wanted_step()) {
    steps::begin(steps::Marker::kRange, range_depth());
  } else {
    steps::offer(steps::Marker::kRange, text);
  }
  return kUntracked;
}

int pop() {
  steps::end(range_depth());
  pop_range();
  return kUntracked;
}

int push_unnamed(const void* /*name*/) { return push(nullptr); }

int push_attributes(const Attributes* range) {
  return push(range != nullptr && range->message_type == kAsciiMessage ? range->message : nullptr);
}

int push_in_domain(const void* /*domain*/, const Attributes* range) { return push_attributes(range); }

template <class Function>
void install(const CallbackTables& tables, int module, unsigned index, Function* function) {
  void*** table = nullptr;
  unsigned count = 0;
  if (tables.get(module, &table, &count) != 0 && index < count && table[index] != nullptr)
    *table[index] = reinterpret_cast<void*>(function);
}

}  // namespace

// Each library's copy of NVTX calls this when NVTX_INJECTION64_PATH names the recorder.
GRAPHLINT_EXPORT int InitializeInjectionNvtx2(const void* (*get_table)(unsigned id)) {
  const auto* tables = static_cast<const CallbackTables*>(get_table(kCallbacksTable));
  if (tables == nullptr || tables->size < sizeof(CallbackTables)) return 0;
  install(*tables, kCoreModule, kPushEx, push_attributes);
  install(*tables, kCoreModule, kPushAscii, push);
  install(*tables, kCoreModule, kPushWide, push_unnamed);
  install(*tables, kCoreModule, kPop, pop);
  install(*tables, kDomainModule, kDomainPushEx, push_in_domain);
  install(*tables, kDomainModule, kDomainPop, pop);
  return 1;
}

}  // namespace graphlint::recorder::nvtx
