#include "recorder/core/stacks.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <string>
#include <string_view>
#include <unordered_map>

#include <sys/prctl.h>

#include "recorder/core/flat_map.h"
#include "recorder/core/loaded_objects.h"
#include "recorder/core/log.h"
#include "recorder/core/python.h"
#include "recorder/core/symbols.h"
#include "recorder/core/threads.h"
#include "recorder/core/wanted_step.h"

namespace graphlint::recorder {
namespace {

using events::StackId;

struct Tables {
  FlatMap<StackId> stacks;
  std::uint32_t stack_count = 0;
  std::unordered_map<std::string, events::FrameId> python_frames;
  std::unordered_map<std::uintptr_t, std::string> code_at;
  std::uint64_t loader_changes = 0;
  std::unordered_map<pthread_t, StackId> starters;
};

constinit std::atomic<bool> graphs_exist = false;
constinit std::atomic<const char*> worker_name = nullptr;
constinit std::atomic<StackId> workers_waiter = StackId::kNone;
constinit std::atomic<unsigned> waiter_generation = 0;

bool has_worker_name() {
  const char* prefix = worker_name;
  std::array<char, 16> name{};
  return prefix != nullptr && prctl(PR_GET_NAME, name.data()) == 0 && std::string_view(name.data()).starts_with(prefix);
}

StackId take_starter() {
  const std::lock_guard lock(recorder_mutex());
  const auto entry = process_state<Tables>().starters.extract(pthread_self());
  return entry ? entry.mapped() : StackId::kNone;
}

struct ThreadStacks {
  NativeUnwinder unwinder;
  FlatMap<StackId> stacks;
  bool is_worker = has_worker_name();
  StackId starter = take_starter();
};

// Sealing resolves addresses against the objects logged before them.
void log_new_code() {
  const std::uint64_t changes = loader_changes();
  {
    const std::lock_guard lock(recorder_mutex());
    if (process_state<Tables>().loader_changes == changes) return;
  }
  const std::vector<LoadedObject> objects = loaded_objects();
  const std::lock_guard lock(recorder_mutex());
  Tables& tables = process_state<Tables>();
  tables.loader_changes = changes;
  for (const LoadedObject& object : objects) {
    std::string& logged = tables.code_at[object.extent.begin];
    if (logged == object.path || is_recorder_code(object.extent.begin)) continue;
    logged = object.path;
    locked::define(
        events::CodeLoaded{object.path, object.bias, object.extent.begin, object.extent.end, object.build_id});
  }
}

events::FrameId intern_frame(Tables& tables, const events::FrameDefined& frame) {
  const auto next = static_cast<events::FrameId>(tables.python_frames.size() + 1);
  const auto [entry, is_new] =
      tables.python_frames.try_emplace(frame.file + '\0' + frame.function + '\0' + std::to_string(frame.line), next);
  if (is_new) locked::define(frame);
  return entry->second;
}

[[gnu::cold, gnu::noinline]] StackId define_stack(std::uint64_t hash, std::span<const NativeFrame> native,
                                                  StackId waiter, StackId starter) {
  log_new_code();
  events::RawStackDefined stack{.waiter = waiter, .starter = starter};
  for (const NativeFrame& frame : native) {
    if (!is_recorder_code(frame.return_address)) stack.return_addresses.push_back(frame.return_address);
  }
  std::vector<events::FrameDefined> python_frames;
  std::ranges::transform(python::frames(), std::back_inserter(python_frames), python::describe);

  const std::lock_guard lock(recorder_mutex());
  Tables& tables = process_state<Tables>();
  StackId& id = tables.stacks[hash];
  if (id != StackId::kNone) return id;
  for (const auto& frame : python_frames) stack.python_frames.push_back(intern_frame(tables, frame));
  locked::define(stack);
  return id = static_cast<StackId>(++tables.stack_count);
}

}  // namespace

StackId current_stack() {
  ThreadStacks& thread = thread_state<ThreadStacks>();
  const bool is_awaited = thread.is_worker && waiter_generation == process_generation();
  const StackId waiter = is_awaited ? workers_waiter.load() : StackId::kNone;
  const AddressRange interpreter = python::evaluation_loop();
  const auto native = thread.unwinder.frames(interpreter);
  std::uint64_t hash = thread.unwinder.hash() + static_cast<std::uint64_t>(waiter) * 2 +
                       (static_cast<std::uint64_t>(thread.starter) << 33U);
  hash = (interpreter.end != 0 ? python::hash_frames(hash) : hash) | 1U;
  StackId& id = thread.stacks[hash];
  if (id == StackId::kNone) id = define_stack(hash, native, waiter, thread.starter);
  return id;
}

StackId stack_if_useful() {
  return do_graphs_exist() || python::minor_version() == 0 || !wanted_step().empty() ? current_stack() : StackId::kNone;
}

bool do_graphs_exist() { return graphs_exist.load(std::memory_order_relaxed); }

void note_graphs_exist() { graphs_exist.store(true, std::memory_order_relaxed); }

NativeUnwinder& this_threads_unwinder() { return thread_state<ThreadStacks>().unwinder; }

void note_thread_started(pthread_t thread) {
  const StackId starter = python::frames().empty() ? StackId::kNone : current_stack();
  const std::lock_guard lock(recorder_mutex());
  process_state<Tables>().starters[thread] = starter;  // in place of any that an earlier thread of this id left
}

void name_worker_threads(const char* prefix) { worker_name = prefix; }

void note_waiting_for_workers() {
  if (thread_state<ThreadStacks>().is_worker) return;  // a nested wait still works for the outer one
  workers_waiter = current_stack();
  waiter_generation = process_generation();
}

}  // namespace graphlint::recorder
