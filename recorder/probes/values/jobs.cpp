#include "recorder/probes/values/jobs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace graphlint::recorder::values {
namespace {

constexpr std::uint64_t kMostRows = events::OperandValues::kMostRows;

// A part is 16 elements for each thread, until there are enough parts to fill a GPU.
constexpr std::uint64_t kUsualPart = 16 * kThreads, kMostParts = 1024;

struct FloatType {
  std::string_view name;
  Format format;
  std::uint32_t scalars = 1;
};

constexpr Format::Kind kFloat = Format::Kind::kFloat;
constexpr Format kFloat32{kFloat, 4, 0, 0x80000000, 0x7f800000, 0x7f800001};
constexpr Format kFloat16{kFloat, 2, 13, 0x8000, 0x7c00, 0x7c01, 0, 0x1p112F};
constexpr Format kFloat64{Format::Kind::kDouble, 8};

constexpr auto kFloatTypes = std::to_array<FloatType>({
    {"float32", kFloat32},
    {"bfloat16", {kFloat, 2, 16, 0x8000, 0x7f80, 0x7f81}},
    {"float16", kFloat16},
    {"float64", kFloat64},
    {"float8_e4m3fn", {kFloat, 1, 20, 0x80, UINT32_MAX, 0x7f, 0, 0x1p120F}},
    {"float8_e5m2", {kFloat, 1, 21, 0x80, 0x7c, 0x7d, 0, 0x1p112F}},
    {"float8_e4m3fnuz", {kFloat, 1, 20, 0x80, UINT32_MAX, UINT32_MAX, 1, 0x1p119F}},
    {"float8_e5m2fnuz", {kFloat, 1, 21, 0x80, UINT32_MAX, UINT32_MAX, 1, 0x1p111F}},
    {"float8_e8m0fnu", {kFloat, 1, 23, 0, UINT32_MAX, 0xff}},
    {"complex32", kFloat16, 2},
    {"complex64", kFloat32, 2},
    {"complex128", kFloat64, 2},
});

// Whatever is not a float is read as an integer.
FloatType type_of(const events::LayoutDefined& layout) {
  const auto* found = std::ranges::find(kFloatTypes, layout.type, &FloatType::name);
  if (found != kFloatTypes.end()) return *found;
  const std::uint32_t shift = layout.type.starts_with("int") ? 64 - 8 * layout.item_bytes : 0;
  return {layout.type, {Format::Kind::kInteger, layout.item_bytes, shift}};
}

std::uint64_t count_of(const events::LayoutDefined& layout) {
  return std::accumulate(layout.sizes.begin(), layout.sizes.end(), std::uint64_t{1}, std::multiplies());
}

std::uint64_t divide_up(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

// The last dimension, or a vector's single elements. Too many rows take in further dimensions, and then each other, in
// powers of two so that a padded tensor's rows are still sums of the plain one's.
std::uint64_t row_size_of(const events::LayoutDefined& layout, std::uint64_t count) {
  std::uint64_t size = 1;
  for (std::size_t inner = layout.sizes.size(); inner > 1; --inner) {
    if (inner != layout.sizes.size() && count / size <= kMostRows) break;
    size *= layout.sizes[inner - 1];
  }
  return size * std::bit_ceil(divide_up(count / size, kMostRows));
}

bool add_dimension(Job& job, std::uint64_t size, std::uint64_t stride) {
  if (size == 1) return true;
  if (const std::uint32_t last = job.dimensions - 1;
      job.dimensions != 0 && stride == job.sizes[last] * job.strides[last]) {
    job.sizes[last] *= size;
    return true;
  }
  if (job.dimensions == kMostDimensions) return false;
  job.sizes[job.dimensions] = size;
  job.strides[job.dimensions++] = stride;
  return true;
}

bool has_arrived(const Slot& slot, Slot& copy) {
  for (std::size_t word = 0; word < std::size(slot.words); ++word)
    copy.words[word] = __atomic_load_n(&slot.words[word], __ATOMIC_ACQUIRE);
  return std::ranges::count(copy.words, 0) == 0;
}

events::Fingerprint fingerprint_of(const Sums& sums) {
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  const auto& [first, second, third, fourth] = sums.signed_sums;
  return {sums.hash, bits(sums.squares), bits(first), bits(second), bits(third), bits(fourth)};
}

}  // namespace

bool is_float(std::string_view type) {
  return std::ranges::find(kFloatTypes, type, &FloatType::name) != kFloatTypes.end();
}

std::uint64_t bytes_in(const events::LayoutDefined& layout) { return count_of(layout) * layout.item_bytes; }

std::optional<Cut> cut(events::Address address, const events::LayoutDefined& layout) {
  const auto [name, format, scalars] = type_of(layout);
  const std::uint64_t count = count_of(layout);
  if (count == 0 || address % format.bytes != 0) return std::nullopt;
  Cut cut{{.address = address,
           .count = count * scalars,
           .row_size = row_size_of(layout, count) * scalars,
           .format = format},
          0,
          layout.item_bytes,
          scalars};
  Job& job = cut.job;
  add_dimension(job, scalars, 1);
  for (std::size_t dimension = layout.sizes.size(); dimension-- > 0;) {
    const std::uint64_t size = layout.sizes[dimension], stride = layout.strides[dimension];
    if (stride > INT64_MAX || !add_dimension(job, size, stride * scalars)) return std::nullopt;
    cut.span += (size - 1) * stride * layout.item_bytes;
  }
  job.dimensions = std::max(job.dimensions, 1U);

  const std::uint64_t rows = divide_up(job.count, job.row_size);
  const std::uint64_t parts = std::min(divide_up(job.row_size, kUsualPart), kMostParts / rows);
  if (divide_up(job.row_size, parts) >= kNoNan) return std::nullopt;
  job.parts_in_row = static_cast<std::uint32_t>(parts);
  job.part_size = static_cast<std::uint32_t>(divide_up(job.row_size, parts));
  cut.slots = static_cast<std::uint32_t>(rows * parts);
  return cut;
}

bool gather(const Cut& cut, const Slot* slots, events::OperandValues& values) {
  const Job& job = cut.job;
  values.row_size = job.row_size / cut.scalars;
  values.rows.reserve(cut.slots / job.parts_in_row);
  for (std::uint32_t row = 0; row < cut.slots / job.parts_in_row; ++row) {
    Sums total;
    for (std::uint32_t part = 0; part < job.parts_in_row; ++part) {
      Slot slot{};
      if (!has_arrived(*slots++, slot)) return false;
      const Sums sums = unpack(slot);
      add(total, sums);
      if (sums.first_nan == kNoNan) continue;
      if (values.nan_rows == 0)
        values.nan_offset = (row * job.row_size + std::uint64_t{part} * job.part_size + sums.first_nan) / cut.scalars;
      values.nan_rows |= std::uint64_t{1} << row;
    }
    values.has_infinity |= total.has_infinity != 0;
    values.rows.push_back(fingerprint_of(total));
  }
  return true;
}

}  // namespace graphlint::recorder::values
