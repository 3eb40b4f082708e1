#include "recorder/adapters/torch/records.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "recorder/adapters/torch/library.h"
#include "recorder/core/addresses.h"
#include "recorder/core/process_state.h"
#include "recorder/cpu/result.h"

namespace graphlint::recorder::torch {
namespace {

// RecordFunctionCallback. A start callback returns a unique_ptr.
struct Subscription {
  enum Scope : std::uint8_t { kFunction, kBackwardFunction };
  AnyResult (*start)(const Record& record);
  void (*end)(const Record& record, void* context);
  double probability = 1;
  std::array<bool, 10> scopes{};
  bool needs_inputs = false, needs_outputs = false, needs_ids = false;
};

// Room for an object of PyTorch's or its C++ library's, whose size is not known.
struct alignas(16) Room {
  std::array<char, 2048> bytes{};
};

struct Api {
  std::uint64_t (*add)(Subscription) = nullptr;
  void (*disable)(std::uint64_t) = nullptr;
  void (*enable)(std::uint64_t) = nullptr;
  const char* (*name)(const Record*) = nullptr;
  AnyResult (*copy_schema)(const Record*) = nullptr;
  void (*print_schema)(Room* stream, const Room* schema) = nullptr;
  void (*make_stream)(Room*) = nullptr;
  void (*destroy_stream)(Room*) = nullptr;
  std::array<bool (*)(const Value*), 3> list_tests{};
  std::size_t inputs = 0, outputs = 0;  // offsets in a record
  std::array<std::uint64_t, 2> handles{};
  RecordCallbacks callbacks{};
};
Api api;

// It differs between versions, and is learned from the first list.
constinit std::atomic<Value::Tag> list_tag = Value::Tag::kNone;

bool is_list(const Value& value) {
  if (const Value::Tag known = list_tag.load(std::memory_order_relaxed); known != Value::Tag::kNone)
    return value.tag == known;
  if (std::ranges::none_of(api.list_tests, [&value](auto test) { return test(&value); })) return false;
  list_tag = value.tag;
  return true;
}

std::span<const Value> vector_at(const void* object, std::size_t offset) {
  return {field<const Value*>(object, offset), field<const Value*>(object, offset + sizeof(void*))};
}

bool find_functions() {
  return look_up(api.add, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE") &&
         look_up(api.disable, "_ZN2at15disableCallbackEm") && look_up(api.enable, "_ZN2at16reenableCallbackEm") &&
         look_up(api.name, "_ZNK2at14RecordFunction4nameEv") &&
         look_up(api.copy_schema, "_ZNK2at14RecordFunction15operator_schemaEv") &&
         look_up(api.print_schema, "_ZN3c10lsERSoRKNS_14FunctionSchemaE") &&
         look_up(api.make_stream, "_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEC1Ev") &&
         look_up(api.destroy_stream, "_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEED1Ev") &&
         look_up(api.list_tests[0], "_ZNK3c106IValue9isIntListEv") &&
         look_up(api.list_tests[1], "_ZNK3c106IValue12isTensorListEv") &&
         look_up(api.list_tests[2], "_ZNK3c106IValue20isOptionalTensorListEv");
}

// Sets each empty word of a blank record in turn, and sees which of them its counts of inputs and outputs follow.
bool find_offsets() {
  void (*make)(Room*, Subscription::Scope) = nullptr;
  void (*destroy)(Room*) = nullptr;
  std::size_t (*count_inputs)(const Room*) = nullptr;
  std::size_t (*count_outputs)(const Room*) = nullptr;
  if (!look_up(make, "_ZN2at14RecordFunctionC1ENS_11RecordScopeE") || !look_up(destroy, "_ZN2at14RecordFunctionD1Ev") ||
      !look_up(count_inputs, "_ZNK2at14RecordFunction10num_inputsEv") ||
      !look_up(count_outputs, "_ZNK2at14RecordFunction11num_outputsEv"))
    return false;
  constexpr std::size_t kWord = sizeof(void*), kLastPlace = 640, kMark = 0x700;
  Room record;
  make(&record, Subscription::kFunction);
  for (std::size_t at = kWord; at < kLastPlace && api.outputs == 0; at += kWord) {
    if (field(&record, at) != nullptr || field(&record, at + kWord) != nullptr) continue;
    std::memcpy(&record.bytes.at(at + kWord), &kMark, kWord);
    if (count_inputs(&record) == kMark) api.inputs = at;
    if (count_outputs(&record) == kMark / sizeof(Value)) api.outputs = at;
    std::memset(&record.bytes.at(at + kWord), 0, kWord);
  }
  const bool is_known = api.inputs != 0 && api.outputs != 0 && field<std::int64_t>(&record, api.inputs - kWord) == -1;
  destroy(&record);
  return is_known;
}

template <auto kCallback>
AnyResult start(const Record& record) {
  (api.callbacks.*kCallback)(record);
  return AnyResult([](void* context) { *static_cast<void**>(context) = nullptr; });
}

void end(const Record& record, void* /*context*/) { api.callbacks.on_end(record); }

}  // namespace

const TensorImpl* Value::tensor() const { return tag == Tag::kTensor ? pointer_to<TensorImpl>(payload) : nullptr; }

std::span<const Value> Value::items() const {
  constexpr std::size_t kItems = 16;  // after a ListImpl's class and its counts
  return tag > Tag::kInteger && is_list(*this) ? vector_at(pointer_to<void>(payload), kItems)
                                               : std::span<const Value>();
}

bool subscribe_to_records(RecordCallbacks callbacks) {
  if (!find_functions() || !find_offsets()) return false;
  api.callbacks = callbacks;
  Subscription operators{
      .start = start<&RecordCallbacks::on_operator>, .end = end, .needs_inputs = true, .needs_outputs = true};
  operators.scopes[Subscription::kFunction] = true;
  // Their inputs are left alone: whether a gradient is copied depends on who else holds it.
  Subscription nodes{.start = start<&RecordCallbacks::on_backward_node>, .end = end};
  nodes.scopes[Subscription::kBackwardFunction] = true;
  api.handles = {api.add(operators), api.add(nodes)};
  return true;
}

void set_subscription_active(bool is_active) {
  for (const std::uint64_t handle : api.handles) (is_active ? api.enable : api.disable)(handle);
}

const char* name_of(const Record& record) { return api.name(&record); }

std::int64_t sequence_number_of(const Record& record) {
  return field<std::int64_t>(&record, api.inputs - sizeof(void*));
}

std::span<const Value> inputs_of(const Record& record) {
  return {field<const Value*>(&record, api.inputs), field<std::size_t>(&record, api.inputs + sizeof(void*))};
}

std::span<const Value> outputs_of(const Record& record) { return vector_at(&record, api.outputs); }

// The stream is one of PyTorch's C++ library, not of the recorder's own.
std::string schema_of(const Record& record) {
  constexpr std::size_t kTextBegin = 40, kTextEnd = 48;
  auto schema = std::make_unique<Room>();
  AnyResult::call_into(schema.get(), api.copy_schema, &record);
  if (field(schema.get(), 0) == nullptr) return "";
  Room stream;
  api.make_stream(&stream);
  api.print_schema(&stream, schema.get());
  std::string text(field(&stream, kTextBegin), field(&stream, kTextEnd));
  api.destroy_stream(&stream);
  abandon(schema.release());  // its destructor is not exported
  return text;
}

}  // namespace graphlint::recorder::torch
