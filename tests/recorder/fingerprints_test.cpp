// The values probe's arithmetic, from the source that is compiled for the GPU.
#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "recorder/driver/item_types.h"
#include "recorder/probes/values/jobs.h"
#include "tests/support/host_scan.h"

namespace graphlint::recorder::values {
namespace {

using Sizes = std::vector<std::uint64_t>;

events::OperandValues read(const void* data, const events::LayoutDefined& layout) {
  const Cut whole = cut(reinterpret_cast<events::Address>(data), layout).value();
  std::vector<Slot> slots(whole.slots);
  scan_on_host(&whole.job, {0, 1, 0, whole.slots}, slots.data());
  events::OperandValues values;
  REQUIRE(gather(whole, slots.data(), values));
  return values;
}

events::LayoutDefined matrix(std::uint64_t rows, std::uint64_t columns) {
  return {"float32", 4, {rows, columns}, {columns, 1}};
}

std::vector<float> random_floats(std::size_t count, unsigned seed = 0) {
  std::mt19937 generator(seed);
  std::vector<float> floats(count);
  for (float& value : floats) value = std::normal_distribution<float>()(generator);
  return floats;
}

float number(std::uint32_t bits) { return std::bit_cast<float>(bits); }

// A format, from its definition.
struct SmallFloat {
  const char* name;
  int exponent_bits, fraction_bits, bias;
  enum { kLikeIeee, kOnlyAllOnesIsNan, kNegativeZeroIsNan } specials;

  [[nodiscard]] double value_of(unsigned bits) const {
    const unsigned sign = 1U << (exponent_bits + fraction_bits), fraction = bits % (1U << fraction_bits);
    const int exponent = static_cast<int>(bits % sign >> fraction_bits);
    if (specials == kLikeIeee && exponent == (1 << exponent_bits) - 1) return fraction != 0 ? NAN : INFINITY;
    if ((specials == kOnlyAllOnesIsNan && bits % sign == sign - 1) || (specials == kNegativeZeroIsNan && bits == sign))
      return NAN;
    const double size =
        std::ldexp(fraction + (exponent != 0 ? 1U << fraction_bits : 0), std::max(exponent, 1) - bias - fraction_bits);
    return bits >= sign ? -size : size;
  }
};

}  // namespace

TEST_CASE("every bit pattern of every small float is read as its value") {
  const float one = 1;
  const float sign = number(read(&one, {"float32", 4}).rows.at(0).first);
  for (const SmallFloat format : {SmallFloat{"float16", 5, 10, 15, SmallFloat::kLikeIeee},
                                  {"bfloat16", 8, 7, 127, SmallFloat::kLikeIeee},
                                  {"float8_e5m2", 5, 2, 15, SmallFloat::kLikeIeee},
                                  {"float8_e4m3fn", 4, 3, 7, SmallFloat::kOnlyAllOnesIsNan},
                                  {"float8_e4m3fnuz", 4, 3, 8, SmallFloat::kNegativeZeroIsNan},
                                  {"float8_e5m2fnuz", 5, 2, 16, SmallFloat::kNegativeZeroIsNan}}) {
    CAPTURE(format.name);
    const int width = 1 + format.exponent_bits + format.fraction_bits;
    int wrong = 0;
    for (unsigned bits = 0; bits < 1U << width; ++bits) {
      const auto stored = static_cast<std::uint16_t>(bits);
      const events::OperandValues values = read(&stored, {format.name, static_cast<std::uint32_t>(width / 8)});
      const double value = format.value_of(bits), summed = std::fabs(value) < 0x1p55 ? value : 0;
      wrong += (values.nan_rows != 0) != std::isnan(value) || values.has_infinity != std::isinf(value) ||
               sign * number(values.rows[0].first) != summed;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("integers, doubles and complex numbers") {
  const std::array<std::int64_t, 3> wide{-3, 1LL << 40U, (1LL << 40U) + 1};
  const auto rows = read(wide.data(), {"int64", 8, {3}, {1}}).rows;
  CHECK(number(rows.at(0).squares) == 9);
  CHECK(read(&wide[1], {"int64", 8}).rows[0].hash != read(&wide[2], {"int64", 8}).rows[0].hash);
  CHECK(number(read(wide.data(), {"int8", 1}).rows[0].squares) == 9);
  CHECK(number(read(wide.data(), {"uint8", 1}).rows[0].squares) == 253 * 253);
  CHECK(read(wide.data(), {"int32", 4, {6}, {1}}).nan_rows == 0);

  const std::array<double, 4> doubles{1e300, -2, -INFINITY, NAN};
  const events::OperandValues real = read(doubles.data(), {"float64", 8, {4}, {1}});
  CHECK((real.nan_rows == 8 && real.nan_offset == 3 && real.has_infinity));
  CHECK(number(real.rows[1].squares) == 4);
  CHECK_FALSE(read(doubles.data(), {"float64", 8}).has_infinity);
  const events::OperandValues complex = read(doubles.data(), {"complex128", 16, {2}, {1}});
  CHECK((complex.nan_rows == 2 && complex.nan_offset == 1 && complex.row_size == 1));
}

TEST_CASE("a fingerprint follows the elements, not their strides") {
  const std::vector<float> data = random_floats(5 * 700);
  std::vector<float> transposed(data.size()), spread(3 * data.size(), NAN);
  for (std::size_t at = 0; at < data.size(); ++at) spread[3 * at] = transposed[at % 700 * 5 + at / 700] = data[at];
  const auto plain = read(data.data(), matrix(5, 700)).rows;
  CHECK(read(transposed.data(), {"float32", 4, {5, 700}, {1, 5}}).rows == plain);
  CHECK(read(spread.data(), {"float32", 4, {1, 5, 700}, {7, 2100, 3}}).rows == plain);
  CHECK(read(transposed.data(), matrix(5, 700)).rows != plain);
}

TEST_CASE("padding leaves the first rows alone, and larger rows are sums of smaller ones") {
  const std::vector<float> data = random_floats(256 * 8);
  const auto three = read(data.data(), matrix(3, 8)).rows, four = read(data.data(), matrix(4, 8)).rows;
  CHECK(std::equal(three.begin(), three.end(), four.begin()));
  const events::OperandValues plain = read(data.data(), matrix(100, 8)), padded = read(data.data(), matrix(256, 8));
  REQUIRE((plain.row_size == 16 && padded.row_size == 32));
  CHECK(padded.rows[7].hash == plain.rows[14].hash + plain.rows[15].hash);
  CHECK(number(padded.rows[7].third) == doctest::Approx(number(plain.rows[14].third) + number(plain.rows[15].third)));
}

TEST_CASE("the first NaN is found in any part of any shape, and the sums are those of all the rest") {
  std::mt19937 generator(1);
  for (const Sizes& sizes :
       {Sizes{1}, {65}, {1'000'003}, {3, 40'000}, {1, 300'000}, {70, 33, 5}, {2, 3, 4, 5}, {4097, 1}}) {
    Sizes strides(sizes.size());
    std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), std::uint64_t{1}, std::multiplies());
    std::vector<float> data(sizes[0] * strides[0], 1);
    const std::size_t place = generator() % data.size();
    data[place] = data.back() = NAN;
    const events::OperandValues values = read(data.data(), {"float32", 4, sizes, strides});
    CHECK(values.nan_offset == place);
    CHECK(values.rows.size() <= events::OperandValues::kMostRows);
    CHECK(values.nan_rows ==
          (std::uint64_t{1} << place / values.row_size | std::uint64_t{1} << (values.rows.size() - 1)));
    double squares = 0;
    for (const events::Fingerprint& row : values.rows) squares += number(row.squares);
    CHECK(squares == std::ranges::count(data, 1.0F));
  }
}

TEST_CASE("the signed sums estimate the distance between two rows") {
  constexpr std::size_t kRows = 64, kColumns = 512;
  const std::vector<float> data = random_floats(kRows * kColumns), noise = random_floats(data.size(), 1);
  std::vector<float> changed(data.size());
  for (std::size_t at = 0; at < data.size(); ++at) changed[at] = data[at] + 0.01F * noise[at];
  const auto before = read(data.data(), matrix(kRows, kColumns)).rows,
             after = read(changed.data(), matrix(kRows, kColumns)).rows;
  int within_twofold = 0;
  for (std::size_t row = 0; row < kRows; ++row) {
    double total = 0;
    using events::Fingerprint;
    for (const auto sum : {&Fingerprint::first, &Fingerprint::second, &Fingerprint::third, &Fingerprint::fourth})
      total += std::pow(number(before[row].*sum) - number(after[row].*sum), 2) / 4;
    within_twofold += std::fabs(std::log2(std::sqrt(total / kColumns) / 0.01)) < 1;
  }
  CHECK(within_twofold > 0.8 * kRows);
}

TEST_CASE("what could fault is not cut, and slots that were not written give nothing") {
  CHECK_FALSE(cut(0x1002, matrix(2, 2)));
  CHECK_FALSE(cut(0x1000, matrix(0, 2)));
  CHECK_FALSE(cut(0x1000, {"float32", 4, {2}, {UINT64_MAX}}));
  CHECK_FALSE(cut(0x1000, {"float32", 4, Sizes(7, 2), {1, 3, 9, 27, 81, 243, 729}}));
  const Cut strided = cut(0x1000, {"float32", 4, {3, 2}, {10, 2}}).value();
  CHECK(strided.span == 4 * 23);
  events::OperandValues values;
  CHECK_FALSE(gather(strided, std::vector<Slot>(strided.slots).data(), values));
}

TEST_CASE("types go by the names that compilers give them") {
  for (const auto& [spelling, name] : {std::pair{"float const", "float32"},
                                       {"const float ", "float32"},
                                       {"c10::BFloat16 const", "bfloat16"},
                                       {"__nv_fp8_e4m3", "float8_e4m3fn"},
                                       {"thrust::complex<float>", "complex64"},
                                       {"f16", "float16"},
                                       {"unsigned long long volatile", "uint64"},
                                       {"void", "bytes"},
                                       {"Moments", "bytes"},
                                       {"", "bytes"}}) {
    CHECK(item_type_of(spelling).name == name);
  }
}

}  // namespace graphlint::recorder::values
