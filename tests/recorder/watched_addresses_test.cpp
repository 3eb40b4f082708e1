#include "recorder/driver/watched_addresses.h"

#include <doctest/doctest.h>

#include <memory>
#include <random>
#include <set>

namespace graphlint::test {

using events::Address;

TEST_CASE("the filter never hides a watched address, and clears when they are gone") {
  constexpr Address kFold = 256 << 20, kSpan = 1 << 20;
  const auto watched = std::make_unique<recorder::WatchedAddresses>();
  std::set<Address> truth;
  std::mt19937_64 random(1);
  // Around the places where the filter folds over, so that addresses share its bits.
  const auto somewhere = [&] { return (1 + random() % 3) * kFold - kSpan / 2 + random() % kSpan; };
  int hits = 0, filtered = 0;
  for (int step = 0; step < 100'000; ++step) {
    const Address begin = somewhere();
    const std::size_t size = 1 + random() % (16U << (random() % 12));
    const auto first = truth.lower_bound(begin), last = truth.lower_bound(begin + size);
    const bool is_hit = first != last;
    REQUIRE(watched->lies_in(begin, size) == is_hit);
    REQUIRE((!is_hit || (watched->may_follow(begin) && watched->may_lie_in(begin, size))));
    hits += is_hit ? 1 : 0;
    filtered += watched->may_lie_in(begin, size) ? 0 : 1;
    REQUIRE(watched->erase(begin, begin + size) == is_hit);
    truth.erase(first, last);
    if (step % 8 == 0) REQUIRE(watched->insert(*truth.insert(somewhere()).first));
  }
  CHECK(hits > 5'000);
  CHECK(filtered > 50'000);
  watched->erase(0, UINT64_MAX);
  for (const Address address : truth) REQUIRE_FALSE(watched->may_lie_in(address, 1));
}

}  // namespace graphlint::test
