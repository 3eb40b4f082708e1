#include "recorder/adapters/torch/tensors.h"

#include <algorithm>
#include <array>
#include <bit>

#include "recorder/adapters/torch/library.h"
#include "recorder/core/flat_map.h"
#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/layouts.h"
#include "recorder/driver/pinned_memory.h"

namespace graphlint::recorder::torch {
namespace {

struct Type {
  const char* name = nullptr;
  std::uint32_t bytes = 0;
};

// By ScalarType, whose numbers are part of PyTorch's file format.
constexpr std::uint16_t kInt32 = 3, kInt64 = 4, kFloat32 = 6, kFloat64 = 7, kBool = 11;
constexpr auto kTypes = [] {
  std::array<Type, 46> types{{{"uint8", 1},
                              {"int8", 1},
                              {"int16", 2},
                              {"int32", 4},
                              {"int64", 8},
                              {"float16", 2},
                              {"float32", 4},
                              {"float64", 8},
                              {"complex32", 4},
                              {"complex64", 8},
                              {"complex128", 16},
                              {"bool", 1}}};
  types[15] = {"bfloat16", 2};
  types[23] = {"float8_e5m2", 1};
  types[24] = {"float8_e4m3fn", 1};
  types[25] = {"float8_e5m2fnuz", 1};
  types[26] = {"float8_e4m3fnuz", 1};
  types[27] = {"uint16", 2};
  types[28] = {"uint32", 4};
  types[29] = {"uint64", 8};
  types[44] = {"float8_e8m0fnu", 1};
  types[45] = {"float4_e2m1fn_x2", 1};
  return types;
}();

// What precedes a tensor's shape differs between versions. These count from the object, its shape and its storage.
constexpr std::size_t kStorage = 16;
constexpr std::size_t kInlineDimensions = 5, kSizes = 8, kStorageOffset = 88, kCount = 96, kType = 104, kDevice = 106;
constexpr std::size_t kData = 16, kStorageBytes = 48;

struct Fields {
  const void* plain_class = nullptr;
  const TensorImpl* undefined = nullptr;
  std::size_t shape = 0;
};
Fields fields;

class Sample {
 public:
  template <std::size_t kDimensions>
  Sample(void* data, const std::array<std::int64_t, kDimensions>& sizes,
         const std::array<std::int64_t, kDimensions>& strides, std::int64_t offset) {
    int (*create)(void*, std::int64_t, const std::int64_t*, const std::int64_t*, std::int64_t, int, int, int,
                  const TensorImpl***) = nullptr;
    if (look_up(create, "aoti_torch_create_tensor_from_blob") && look_up(destroy_, "aoti_torch_delete_tensor_object"))
      create(data, kDimensions, sizes.data(), strides.data(), offset, kFloat64, kCpu, 0, &handle_);
  }
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;
  ~Sample() {
    if (handle_ != nullptr) destroy_(handle_);
  }

  [[nodiscard]] const TensorImpl* tensor() const { return handle_ != nullptr ? *handle_ : nullptr; }

 private:
  int (*destroy_)(const TensorImpl**) = nullptr;
  const TensorImpl** handle_ = nullptr;
};

struct ThreadsLayouts {
  FlatMap<events::LayoutId> by_hash;
};

[[gnu::cold, gnu::noinline]] events::LayoutId define_layout(const TensorFacts& tensor) {
  return layout_id({kTypes.at(tensor.type).name,
                    kTypes.at(tensor.type).bytes,
                    {tensor.sizes.begin(), tensor.sizes.end()},
                    {tensor.strides.begin(), tensor.strides.end()}});
}

bool has_shape_at(const TensorImpl* tensor, std::size_t offset, std::span<const std::int64_t> sizes) {
  return field<std::size_t>(tensor, offset) == sizes.size() &&
         std::memcmp(reinterpret_cast<const char*>(tensor) + offset + kSizes, sizes.data(), sizes.size_bytes()) == 0;
}

}  // namespace

bool learn_tensor_fields() {
  constexpr std::array<std::int64_t, 2> kViewSizes{3, 7}, kViewStrides{19, 2};
  constexpr std::array<std::int64_t, 6> kWholeSizes{2, 2, 2, 2, 2, 2}, kWholeStrides{32, 16, 8, 4, 2, 1};
  constexpr std::int64_t kViewOffset = 5;
  constexpr std::size_t kLastPlace = 96;
  std::array<double, 64> data{};
  const Sample view(data.data(), kViewSizes, kViewStrides, kViewOffset);
  const Sample whole(data.data(), kWholeSizes, kWholeStrides, 0);
  if (view.tensor() == nullptr || whole.tensor() == nullptr ||
      !look_up(fields.undefined, "_ZN3c1019UndefinedTensorImpl10_singletonE"))
    return false;
  fields.plain_class = field(view.tensor(), 0);
  for (fields.shape = kStorage; !has_shape_at(view.tensor(), fields.shape, kViewSizes); fields.shape += sizeof(void*)) {
    if (fields.shape == kLastPlace) return false;
  }
  const auto reads_as = [&data](const Sample& sample, const auto& sizes, const auto& strides, std::size_t offset) {
    const TensorFacts read = read_tensor(sample.tensor());
    return read.kind == TensorFacts::Kind::kHost && read.type == kFloat64 && read.is_whole == (offset == 0) &&
           read.address == address_of(&data.at(offset)) && std::ranges::equal(read.sizes, sizes) &&
           std::ranges::equal(read.strides, strides);
  };
  return reads_as(view, kViewSizes, kViewStrides, kViewOffset) && reads_as(whole, kWholeSizes, kWholeStrides, 0);
}

TensorFacts read_tensor(const TensorImpl* tensor) {
  using Kind = TensorFacts::Kind;
  constexpr std::size_t kMostDimensions = 64;
  if (tensor == nullptr || tensor == fields.undefined) return {};
  if (field(tensor, 0) != fields.plain_class) return {Kind::kOpaque};
  const char* shape = reinterpret_cast<const char*>(tensor) + fields.shape;
  const auto device = field<std::int8_t>(shape, kDevice);
  const auto count = field<std::int64_t>(shape, kCount);
  if ((device != kCpu && device != kCuda) || count == 0) return {};

  const char* storage = field(tensor, kStorage);
  const auto data = storage != nullptr ? field<events::Address>(storage, kData) : 0;
  const auto type = field<std::uint16_t>(shape, kType);
  const auto dimensions = field<std::size_t>(shape, 0);
  if (data == 0 || type >= kTypes.size() || kTypes.at(type).bytes == 0 || dimensions > kMostDimensions)
    return {Kind::kOpaque};

  const bool is_inline = dimensions <= kInlineDimensions;
  const auto* sizes = reinterpret_cast<const std::int64_t*>(is_inline ? shape + kSizes : field(shape, kSizes));
  const auto offset = field<std::uint64_t>(shape, kStorageOffset);
  const std::uint64_t item_bytes = kTypes.at(type).bytes;
  return {device == kCuda ? Kind::kDevice : Kind::kHost,
          offset == 0 && static_cast<std::uint64_t>(count) * item_bytes == field<std::uint64_t>(storage, kStorageBytes),
          type,
          data + offset * item_bytes,
          {sizes, dimensions},
          {sizes + (is_inline ? kInlineDimensions : dimensions), dimensions}};
}

std::optional<events::Number> number_in(const TensorFacts& tensor, std::uint32_t argument) {
  using Kind = events::Number::Kind;
  if (tensor.kind != TensorFacts::Kind::kHost || !tensor.sizes.empty()) return std::nullopt;
  // One that is laid over the GPU's memory, such as managed memory, is an operand like any other.
  if (is_near_allocation(tensor.address)) {
    const std::lock_guard lock(recorder_mutex());
    if (locked::is_in_live_allocation(tensor.address) && locked::pinned_bytes_from(tensor.address) == 0)
      return std::nullopt;
  }
  const void* data = pointer_to<void>(tensor.address);
  switch (tensor.type) {
    case kInt32:
      return events::Number{Kind::kInteger, static_cast<std::uint64_t>(std::int64_t{field<std::int32_t>(data, 0)}),
                            argument};
    case kInt64:
      return events::Number{Kind::kInteger, field<std::uint64_t>(data, 0), argument};
    case kFloat32:
      return events::Number{Kind::kReal, std::bit_cast<std::uint64_t>(double{field<float>(data, 0)}), argument};
    case kFloat64:
      return events::Number{Kind::kReal, field<std::uint64_t>(data, 0), argument};
    case kBool:
      return events::Number{Kind::kBoolean, field<std::uint8_t>(data, 0), argument};
    default:
      return std::nullopt;
  }
}

std::uint64_t span_of(const TensorFacts& tensor) {
  std::uint64_t last = 0;
  for (std::size_t axis = 0; axis < tensor.sizes.size(); ++axis)
    last += static_cast<std::uint64_t>((tensor.sizes[axis] - 1) * tensor.strides[axis]);
  return (last + 1) * kTypes.at(tensor.type).bytes;
}

events::Tensor event_of(const TensorFacts& tensor, std::uint32_t argument) {
  std::uint64_t hash = mix_hash(tensor.type + 1U, tensor.sizes.size() << 8U);
  for (const auto numbers : {tensor.sizes, tensor.strides}) {
    for (const std::int64_t number : numbers) hash = mix_hash(hash, static_cast<std::uint64_t>(number));
  }
  events::LayoutId& layout = thread_state<ThreadsLayouts>().by_hash[hash |= 1U];
  if (layout == events::LayoutId::kNone) layout = define_layout(tensor);
  return {tensor.address, layout, argument, tensor.is_whole};
}

}  // namespace graphlint::recorder::torch
