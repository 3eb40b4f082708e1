// Strided overlap, against the sets of bytes themselves.
#include <doctest/doctest.h>

#include <bitset>
#include <random>

#include "model/layout.h"
#include "trace/error.h"

namespace graphlint::test {
namespace {

using Bytes = std::bitset<1 << 13>;

struct RandomTensor {
  explicit RandomTensor(std::mt19937& random) : address(random() % 256), defined{"any", 1U << (random() % 3)} {
    for (std::uint32_t byte = 0; byte < defined.item_bytes; ++byte) bytes.set(address + byte);
    for (auto axes = random() % 5; axes > 0; --axes) {
      const std::uint64_t size = defined.sizes.emplace_back(1 + random() % 5);
      const std::uint64_t stride = defined.strides.emplace_back(random() % (random() % 2 == 0 ? 8 : 100));
      for (std::uint64_t step = 1; step < size; ++step) bytes |= bytes << (stride * defined.item_bytes);
    }
  }

  model::Address address;
  events::LayoutDefined defined;
  Bytes bytes;
};

bool overlap(model::Address one_at, const events::LayoutDefined& one, model::Address other_at,
             const events::LayoutDefined& other) {
  return model::overlap(one_at, model::Layout(one).pattern(), other_at, model::Layout(other).pattern());
}

}  // namespace

TEST_CASE("two tensors overlap exactly if they share a byte") {
  constexpr unsigned kSeeds = 20'000;
  unsigned overlapping = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const RandomTensor one(random), other(random);
    const bool shares_a_byte = (one.bytes & other.bytes).any();
    REQUIRE(overlap(one.address, one.defined, other.address, other.defined) == shares_a_byte);
    overlapping += shares_a_byte ? 1 : 0;
  }
  CHECK(overlapping > kSeeds / 10);
  CHECK(overlapping < kSeeds / 2);
}

TEST_CASE("the heads of a large fused projection are apart, and meet a column that crosses them") {
  constexpr std::uint64_t kTokens = 1 << 20, kHeads = 64, kHead = 128, kRow = 3 * kHeads * kHead;
  const events::LayoutDefined part{"bfloat16", 2, {kTokens, kHeads, kHead}, {kRow, kHead, 1}};
  const events::LayoutDefined column{"bfloat16", 2, {kTokens}, {kRow}};
  constexpr model::Address kKeys = 2 * kHeads * kHead;
  CHECK_FALSE(overlap(0, part, kKeys, part));
  CHECK_FALSE(overlap(0, part, kKeys, column));
  CHECK(overlap(0, part, kKeys - 2, column));
}

TEST_CASE("a layout that cannot exist is refused") {
  CHECK_THROWS_AS(model::Layout({"int8", 1, {UINT64_MAX, 3}, {2, UINT64_MAX}}), DamagedTrace);
  CHECK_THROWS_AS(model::Layout({"int8", 1, {2, 3}, {1}}), DamagedTrace);
}

}  // namespace graphlint::test
