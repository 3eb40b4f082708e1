// NVTX ranges, which name the graphs and nodes that are made inside them, and may mark the step.
#include <cstddef>
#include <set>
#include <string>

#include "recorder/driver/bind.h"

#include "recorder/core/process_state.h"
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
constexpr int kCoreModule = 1, kDomainModule = 5, kAsciiMessage = 1, kRegisteredMessage = 3;
constexpr unsigned kStartEx = 4, kStartAscii = 5, kEnd = 7, kPushEx = 8, kPushAscii = 9, kPushWide = 10, kPop = 11;
constexpr unsigned kDomainStartEx = 2, kDomainEnd = 3, kDomainPushEx = 4, kDomainPop = 5, kDomainRegisterAscii = 10;
constexpr int kUntracked = -2;                      // what a push or a pop returns when no tool is present
constexpr std::uint64_t kStartedStep = UINT32_MAX;  // the id of such a range, which is no depth of pushed ones

const char* text_of(const Attributes* range, int type) {
  return range != nullptr && range->message_type == type ? range->message : nullptr;
}

// Says whether it has the step's name.
bool try_as_step(const char* name, std::uintptr_t call) {
  if (name == nullptr || wanted_step().empty()) return false;
  if (name != wanted_step()) return steps::offer(steps::Marker::kRange, name), false;
  return steps::begin(steps::Marker::kRange, call), true;
}

int push(const char* name) {
  push_range(name != nullptr ? name : "");
  try_as_step(name, range_depth());
  return kUntracked;
}

int pop() {
  steps::end(range_depth());
  pop_range();
  return kUntracked;
}

int push_unnamed(const void* /*name*/) { return push(nullptr); }

int push_attributes(const Attributes* range) {
  push(text_of(range, kAsciiMessage));
  try_as_step(text_of(range, kRegisteredMessage), range_depth());
  return kUntracked;
}

int push_in_domain(const void* /*domain*/, const Attributes* range) { return push_attributes(range); }

// The rest matter only to a step. A registered string's handle is a copy of its text.
const char* register_string(const void* /*domain*/, const char* text) {
  if (text == nullptr) return nullptr;
  const std::lock_guard lock(recorder_mutex());
  return process_state<std::set<std::string>>().emplace(text).first->c_str();
}

std::uint64_t start(const char* name) { return try_as_step(name, kStartedStep) ? kStartedStep : 0; }

std::uint64_t start_attributes(const Attributes* range) {
  return start(text_of(range, kAsciiMessage)) | start(text_of(range, kRegisteredMessage));
}

std::uint64_t start_in_domain(const void* /*domain*/, const Attributes* range) { return start_attributes(range); }

void end(std::uint64_t id) { steps::end(id); }

void end_in_domain(const void* /*domain*/, std::uint64_t id) { end(id); }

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
  if (wanted_step().empty()) return 1;
  install(*tables, kCoreModule, kStartEx, start_attributes);
  install(*tables, kCoreModule, kStartAscii, start);
  install(*tables, kCoreModule, kEnd, end);
  install(*tables, kDomainModule, kDomainStartEx, start_in_domain);
  install(*tables, kDomainModule, kDomainEnd, end_in_domain);
  install(*tables, kDomainModule, kDomainRegisterAscii, register_string);
  return 1;
}

}  // namespace graphlint::recorder::nvtx
