#include "recorder/adapters/torch/modules.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "recorder/adapters/torch/library.h"
#include "recorder/adapters/torch/tensors.h"
#include "recorder/core/log.h"
#include "recorder/core/python.h"

namespace graphlint::recorder::torch {
namespace {

using python::Object;

struct KnownModule {
  const char* type = nullptr;  // since a dead module's address is used again
  const Object* root = nullptr;
  ModulePath path;
};

struct Models {
  std::unordered_map<const Object*, KnownModule> modules;
  std::unordered_set<events::Address> named_tensors;
  bool has_changed = false;

  [[nodiscard]] const KnownModule* find(const Object* module) const {
    const auto found = modules.find(module);
    return found != modules.end() && found->second.type == python::type_name(module) ? &found->second : nullptr;
  }
};

constinit std::atomic<bool> has_named_tensors = false;

struct NodeModule {
  std::atomic<std::int64_t> sequence_number;
  std::atomic<ModulePath> module;
  std::atomic<events::StackId> stack;
};
constinit std::array<NodeModule, 1 << 16> node_modules{};

bool is_module(const Object* object) { return python::derives_from(object, "Module"); }

// Until 2.10 the object holds a flag before the pointer.
const TensorImpl* tensor_in(const Object* object) {
  constexpr std::size_t kPayload = 16, kLargestFlag = 0xff;
  if (!python::derives_from(object, "torch._C.TensorBase")) return nullptr;
  const bool has_flag = field<std::size_t>(object, kPayload) <= kLargestFlag;
  return field<const TensorImpl*>(object, kPayload + (has_flag ? sizeof(void*) : 0));
}

// Reads a model's dictionaries, and runs none of its code.
class ModelNamer {
 public:
  explicit ModelNamer(Object* root) : root_(root), model_(intern(python::type_name(root))) { name_module(root, "", 0); }

 private:
  static std::string joined(const std::string& path, std::string_view name) {
    if (name == "_orig_mod") return path;  // torch.compile's wrapper is none of the user's modules
    return path + (path.empty() ? "" : ".") + std::string(name);
  }

  template <class Visit>
  void for_each_item(Object* dictionary, Visit visit) {
    if (dictionary == nullptr || !python::derives_from(dictionary, "dict")) return;
    Object *key = nullptr, *value = nullptr;
    for (std::intptr_t position = 0; next_item_(dictionary, &position, &key, &value) != 0;) {
      if (python::derives_from(key, "str")) visit(python::text_of(key), value);
    }
  }

  void name_module(Object* module, const std::string& path, int depth) {
    constexpr int kDeepest = 64;
    if (depth > kDeepest || !visited_.insert(module).second) return;
    const ModulePath known{model_, path.empty() ? events::NameId::kNone : intern(path)};
    {
      const std::lock_guard lock(recorder_mutex());
      process_state<Models>().modules[module] = {python::type_name(module), root_, known};
    }
    Object* attributes = attributes_of_(module, nullptr);
    const auto name_member = [&](const std::string& name, Object* value) {
      is_module(value) ? name_module(value, joined(path, name), depth + 1) : name_tensor(value, path, name);
    };
    for_each_item(attributes, [&](const std::string& name, Object* value) {
      const bool is_registry = name == "_parameters" || name == "_buffers" || name == "_modules";
      is_registry ? for_each_item(value, name_member) : name_tensor(value, path, name);
    });
    release_(attributes);
  }

  static void name_tensor(const Object* object, const std::string& path, const std::string& name) {
    const TensorFacts tensor = read_tensor(tensor_in(object));
    if (!tensor.has_memory()) return;
    const events::TensorNamed named{event_of(tensor, 0), intern(joined(path, name))};
    const std::lock_guard lock(recorder_mutex());
    if (process_state<Models>().named_tensors.insert(tensor.address).second) locked::define(named);
    has_named_tensors = true;
  }

  int (*next_item_)(Object*, std::intptr_t*, Object**,
                    Object**) = reinterpret_cast<decltype(next_item_)>(global_symbol("PyDict_Next"));
  Object* (*attributes_of_)(Object*, void*) =
      reinterpret_cast<decltype(attributes_of_)>(global_symbol("PyObject_GenericGetDict"));
  void (*release_)(Object*) = reinterpret_cast<decltype(release_)>(global_symbol("Py_DecRef"));

  const Object* root_;
  events::NameId model_;
  std::unordered_set<const Object*> visited_;
};

bool runs_module(std::string_view function) {
  return function.ends_with("_wrapped_call_impl") || function.ends_with("forward");
}

// A module that its model does not list counts as the one that calls it.
std::optional<ModulePath> look_up_modules(std::span<Object* const> innermost_first) {
  const std::lock_guard lock(recorder_mutex());
  const Models& models = process_state<Models>();
  const KnownModule* outermost = models.find(innermost_first.back());
  if (outermost == nullptr) return std::nullopt;
  for (const Object* module : innermost_first) {
    if (const KnownModule* known = models.find(module); known != nullptr && known->root == outermost->root)
      return known->path;
  }
  return outermost->path;
}

}  // namespace

ModulePath current_module(NewModel new_model) {
  struct Receivers {
    std::vector<Object*> objects;
  };
  std::vector<Object*>& modules = thread_state<Receivers>().objects;
  python::find_receivers(runs_module, modules);
  std::erase_if(modules, [](const Object* object) { return !is_module(object); });
  if (modules.empty()) return {};
  if (const auto known = look_up_modules(modules)) return *known;
  if (new_model == NewModel::kLeaveUnnamed || (new_model == NewModel::kNameIfGilIsHeld && !python::holds_gil()))
    return {};
  {
    const python::Gil gil;
    const ModelNamer namer(modules.back());
  }
  return look_up_modules(modules).value_or(ModulePath{});
}

void note_forward_of_node(std::int64_t sequence_number, Forward forward) {
  NodeModule& node = node_modules.at(static_cast<std::size_t>(sequence_number) % node_modules.size());
  node.module.store(forward.module, std::memory_order_relaxed);
  node.stack.store(forward.stack, std::memory_order_relaxed);
  node.sequence_number.store(sequence_number, std::memory_order_release);
}

Forward forward_of_node(std::int64_t sequence_number) {
  const NodeModule& node = node_modules.at(static_cast<std::size_t>(sequence_number) % node_modules.size());
  return node.sequence_number == sequence_number ? Forward{node.module, node.stack} : Forward{};
}

void note_block_released(events::Address address) {
  if (!has_named_tensors.load(std::memory_order_relaxed)) return;
  if (const Recording recording; recording) {
    const std::lock_guard lock(recorder_mutex());
    Models& models = process_state<Models>();
    models.has_changed |= models.named_tensors.erase(address) != 0;
  }
}

void forget_changed_models() {
  const std::lock_guard lock(recorder_mutex());
  if (Models& models = process_state<Models>(); std::exchange(models.has_changed, false)) models.modules.clear();
}

}  // namespace graphlint::recorder::torch
