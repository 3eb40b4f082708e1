#include "recorder/adapters/nvtx.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "recorder/binding.h"
#include "recorder/session.h"
#include "recorder/thread_state.h"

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
constexpr std::size_t kLongestName = 80, kDeepest = 64;

int push(const char* name) {
  ThreadState& thread = this_thread();
  if (thread.nvtx_depth++ < kDeepest)
    thread.nvtx_ranges.emplace_back(std::string_view(name != nullptr ? name : "").substr(0, kLongestName));
  return kUntracked;
}

int pop() {
  ThreadState& thread = this_thread();
  if (thread.nvtx_depth > 0 && --thread.nvtx_depth < kDeepest) thread.nvtx_ranges.pop_back();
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

events::NameId open_ranges() {
  std::string path;
  for (const std::string& range : this_thread().nvtx_ranges) {
    if (!range.empty()) path += (path.empty() ? "" : "/") + range;
  }
  return path.empty() ? events::NameId::kNone : intern(path);
}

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
