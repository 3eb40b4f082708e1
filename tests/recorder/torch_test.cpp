#include "tests/recorder/recording.h"

namespace graphlint::test {

using events::PoolId;

RECORDING("PyTorch's blocks name their allocator, and only those that it pins for a capture have a pool") {
  for (const std::string version : {"new", "old"}) {
    CAPTURE(version);
    const Events log = events_of(built("fake_host") + " plain " + built(version + "_torch/libtorch_cuda.so"));
    const auto blocks = log.all<events::Allocated>();
    REQUIRE(blocks.size() == 4);
    CHECK(log.name(blocks[0].allocator) == "pytorch");
    CHECK(log.name(blocks[1].allocator) == "pytorch-pinned");
    CHECK(blocks[1].pool == PoolId::kDefault);
    CHECK((blocks[2].pool != PoolId::kDefault) == (version == "new"));
    CHECK(blocks[3].pool == PoolId::kDefault);
    CHECK_FALSE(contains(log.blind_spots(), "pinned"));
  }
}

RECORDING("a stripped PyTorch's pinned pools are a blind spot") {
  shell("strip -o libtorch_cuda.so " + built("new_torch/libtorch_cuda.so"));
  CHECK(contains(events_of(built("fake_host") + " plain ./libtorch_cuda.so").blind_spots(), "pinned in a capture"));
}

}  // namespace graphlint::test
