#include "recorder/driver/kernels.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>
#include <unordered_map>

#include "recorder/core/flat_map.h"
#include "recorder/core/log.h"
#include "recorder/core/threads.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

struct Kernels {
  std::unordered_map<void*, const KernelLayout*> by_handle;
  std::unordered_map<std::string, KernelLayout> by_definition;  // so that an unload does not define them all again
  std::vector<const KernelLayout*> by_id{nullptr};
  std::unordered_map<void*, void*> library_of;
  std::unordered_map<void*, KernelDeclarations> declared_in;
};

struct ThreadsKernels {
  FlatMap<const KernelLayout*> by_handle;
  unsigned generation = 0;
};

constinit std::atomic<unsigned> unloads = 0;

void* owner_of(void* part) {
  const std::lock_guard lock(recorder_mutex());
  const auto& library_of = process_state<Kernels>().library_of;
  const auto entry = library_of.find(part);
  return entry != library_of.end() ? entry->second : nullptr;
}

// A compiler may add parameters of its own at the end. With fewer, this is not the kernel that was declared.
void add_declarations(void* module, events::KernelDefined& defined) {
  const std::lock_guard lock(recorder_mutex());
  const auto& declared_in = process_state<Kernels>().declared_in;
  const auto kernels = declared_in.find(module);
  if (kernels == declared_in.end()) return;
  const auto kernel = kernels->second.find(defined.name);
  if (kernel != kernels->second.end() && kernel->second.size() <= defined.parameters.size())
    defined.declarations = kernel->second;
}

// An integer counts as a pointer only if the kernel is known to use it as one.
bool is_no_pointer(const events::Declaration& declared) {
  using Direction = events::Declaration::Direction;
  return declared.direction == Direction::kUnused ||
         (declared.direction == Direction::kUnknown && is_wide_integer(declared.type));
}

KernelLayout make_layout(events::KernelId id, const events::KernelDefined& defined) {
  KernelLayout layout{id, defined.parameters, std::vector<bool>(defined.parameters.size()), defined.name,
                      defined.declarations};
  for (std::size_t index = 0; index < defined.declarations.size(); ++index)
    layout.is_no_pointer[index] = is_no_pointer(defined.declarations[index]);
  return layout;
}

events::KernelDefined ask_driver(void* kernel) {
  const Driver& cuda = driver();
  const char* name = nullptr;
  const bool is_function = cuda.function_name(&name, kernel) == CUDA_SUCCESS;
  if (!is_function && cuda.kernel_name(&name, kernel) != CUDA_SUCCESS) name = nullptr;
  const auto& parameter = is_function ? cuda.function_parameter : cuda.kernel_parameter;
  if (name == nullptr || parameter.function == nullptr) {
    report_blind_spot("the driver did not describe a kernel's arguments, which takes CUDA 12.4 or newer",
                      Loss::kIncomplete);
  }

  events::KernelDefined defined{.name = name != nullptr ? name : "unknown kernel"};
  for (size_t offset = 0, size = 0;
       name != nullptr && parameter(kernel, defined.parameters.size(), &offset, &size) == CUDA_SUCCESS;) {
    defined.parameters.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
  }
  void* module = owner_of(kernel);
  if (module == nullptr && name != nullptr) (is_function ? cuda.function_module : cuda.kernel_library)(&module, kernel);
  if (void* library = owner_of(module)) module = library;
  defined.module = events::ModuleHandle{address_of(module)};
  add_declarations(module, defined);
  return defined;
}

const KernelLayout* identify(void* kernel) {
  {
    const std::lock_guard lock(recorder_mutex());
    if (const KernelLayout* known = process_state<Kernels>().by_handle[kernel]) return known;
  }
  const events::KernelDefined defined = ask_driver(kernel);
  const std::lock_guard lock(recorder_mutex());
  Kernels& kernels = process_state<Kernels>();
  const events::Bytes record = locked::encoder().encode(defined);
  const auto next = static_cast<events::KernelId>(kernels.by_definition.size() + 1);
  const auto [entry, is_new] =
      kernels.by_definition.try_emplace({record.begin(), record.end()}, make_layout(next, defined));
  if (is_new) {
    locked::append(record);
    kernels.by_id.push_back(&entry->second);
  }
  return kernels.by_handle[kernel] = &entry->second;
}

// The other way to pass arguments: one buffer, described by a list of keys and values.
std::span<const char> packed_arguments(void** extra) {
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1] != nullptr)
      size = *static_cast<const std::size_t*>(extra[1]);
  }
  return {buffer, buffer != nullptr ? size : 0};
}

template <class Visit>
void for_each_argument(const KernelLayout& layout, const KernelLaunch& launch, Visit visit) {
  if (launch.arguments == nullptr) return visit(0, packed_arguments(launch.extra));
  for (std::size_t index = 0; index < layout.parameters.size(); ++index) {
    const auto [offset, size] = layout.parameters[index];
    if (launch.arguments[index] != nullptr) visit(offset, {static_cast<const char*>(launch.arguments[index]), size});
  }
}

// The common sizes are spelled out, so that they are one load and not a call.
std::uint64_t scalar_in(const char* bytes, std::size_t size) {
  std::uint64_t value = 0;
  if (size == sizeof(std::uint64_t)) {
    std::memcpy(&value, bytes, sizeof(std::uint64_t));
  } else if (size == sizeof(std::uint32_t)) {
    std::memcpy(&value, bytes, sizeof(std::uint32_t));
  } else {
    while (size != 0) value = value << 8U | static_cast<unsigned char>(bytes[--size]);
  }
  return value;
}

void collect(std::uint32_t offset, std::span<const char> argument, events::KernelLaunched& launched) {
  constexpr std::uint32_t kWord = sizeof(events::Address);
  if (argument.size() <= kWord) {
    const std::uint64_t value = scalar_in(argument.data(), argument.size());
    const bool is_address = argument.size() == kWord && offset % kWord == 0 && is_near_allocation(value);
    if (value != 0) (is_address ? launched.words : launched.scalars).push_back({offset, value});
    return;
  }
  for (std::uint32_t at = -offset % kWord; at + kWord <= argument.size(); at += kWord) {
    const events::Address word = scalar_in(argument.data() + at, kWord);
    if (is_near_allocation(word)) launched.words.push_back({offset + at, word});
  }
}

// Without a layout, as under an old driver, the buffer is searched like one struct.
[[gnu::noinline]] void collect_packed(const KernelLayout& layout, std::span<const char> buffer,
                                      events::KernelLaunched& launched) {
  if (layout.parameters.empty()) collect(0, buffer, launched);
  for (const auto [offset, size] : layout.parameters) {
    if (offset < buffer.size())
      collect(offset, buffer.subspan(offset, std::min<std::size_t>(size, buffer.size() - offset)), launched);
  }
}

}  // namespace

const KernelLayout& layout_of(void* kernel) {
  ThreadsKernels& known = thread_state<ThreadsKernels>();
  if (const unsigned generation = unloads.load(std::memory_order_relaxed); generation != known.generation) {
    known.by_handle.clear();
    known.generation = generation;
  }
  const KernelLayout*& layout = known.by_handle[address_of(kernel) | 1U];
  if (layout == nullptr) layout = identify(kernel);
  return *layout;
}

const KernelLayout& locked::layout_of(events::KernelId id) {
  return *process_state<Kernels>().by_id[static_cast<std::size_t>(id)];
}

void forget_kernels() {
  const std::lock_guard lock(recorder_mutex());
  process_state<Kernels>().by_handle.clear();
  ++unloads;
}

std::vector<void*> forget_module(void* module) {
  forget_kernels();
  std::vector<void*> parts;
  const std::lock_guard lock(recorder_mutex());
  std::erase_if(process_state<Kernels>().library_of, [&](const auto& entry) {
    if (entry.second == module) parts.push_back(entry.first);
    return entry.second == module;
  });
  return parts;
}

KernelDeclarations declare_kernels(void* module, KernelDeclarations declarations) {
  const std::lock_guard lock(recorder_mutex());
  auto& declared_in = process_state<Kernels>().declared_in;
  auto former = declared_in.extract(module);
  if (!declarations.empty()) declared_in.emplace(module, std::move(declarations));
  return former ? std::move(former.mapped()) : KernelDeclarations{};
}

void note_library_module(void* module, void* library) {
  const std::lock_guard lock(recorder_mutex());
  process_state<Kernels>().library_of[module] = library;
}

void note_kernel_function(void* function, void* kernel) {
  void* library = nullptr;
  if (driver().kernel_library(&library, kernel) == CUDA_SUCCESS) note_library_module(function, library);
}

std::string argument_bytes(const KernelLayout& layout, const KernelLaunch& launch) {
  std::string bytes;
  if (!layout.parameters.empty()) bytes.reserve(layout.parameters.back().offset + layout.parameters.back().size);
  for_each_argument(layout, launch, [&bytes](std::size_t offset, std::span<const char> value) {
    bytes.resize(std::max(bytes.size(), offset + value.size()));
    std::ranges::copy(value, bytes.data() + offset);
  });
  return bytes;
}

void collect_struct_members(const KernelLayout& layout, const KernelLaunch& launch, events::KernelLaunched& launched) {
  constexpr std::size_t kWord = sizeof(events::Address);
  const std::string bytes = argument_bytes(layout, launch);
  for (const auto [offset, size] : layout.parameters) {
    if (size <= kWord || size > events::KernelLaunched::kLargestStruct || offset + size > bytes.size()) continue;
    for (std::uint32_t at = 0; at < size; at += kWord) {
      const std::uint64_t word = scalar_in(bytes.data() + offset + at, std::min<std::size_t>(kWord, size - at));
      if (word != 0 && std::ranges::count(launched.words, offset + at, &events::KernelLaunched::Word::offset) == 0)
        launched.scalars.push_back({offset + at, word});
    }
  }
}

[[gnu::flatten]] void collect_arguments(const KernelLayout& layout, const KernelLaunch& launch,
                                        events::KernelLaunched& launched) {
  launched.words.clear();
  launched.scalars.clear();
  if (launch.arguments == nullptr) return collect_packed(layout, packed_arguments(launch.extra), launched);
  void* const* argument = launch.arguments;
  for (const auto [offset, size] : layout.parameters) {
    if (const void* bytes = *argument++) collect(offset, {static_cast<const char*>(bytes), size}, launched);
  }
}

}  // namespace graphlint::recorder
