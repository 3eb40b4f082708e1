// What single calls leave in the log.
#include "tests/recorder/recording.h"

namespace graphlint::events {

using test::contains;
using test::Events;
using test::Recording;

RECORDING("a mapping names its physical memory, through retained, released and reused handles") {
  std::vector<std::pair<int, std::uint64_t>> shown;
  for (const auto& mapping : events_of_story("physical").all<Allocated>())
    shown.emplace_back(static_cast<int>(mapping.physical), mapping.physical_offset);
  CHECK(shown == std::vector<std::pair<int, std::uint64_t>>{{1, 0}, {1, 4096}, {1, 0}, {2, 0}});
}

RECORDING("only the free of plain memory waits, also after a refused attempt") {
  const auto records = events_of_story("frees").only<Released, Synchronized>();
  REQUIRE(records.size() == 5);
  for (std::size_t index = 0; index < 4; ++index) CHECK(records[index].is<Released>());
  CHECK(records[4].is<Synchronized>());
}

RECORDING("a refused call follows the record that it takes back, and names the same call") {
  const auto records =
      events_of_story("refusals").without<NameDefined, FrameDefined, StackDefined, BlindSpot, Switched>();
  std::vector<std::uint8_t> taken_back;
  for (std::size_t index = 1; index < records.size(); ++index) {
    if (!records[index].is<CallFailed>()) continue;
    const auto failed = records[index].as<CallFailed>();
    const Events::Record& before = records[index - 1];
    taken_back.push_back(before.kind);
    if (before.is<StreamDestroyed>()) {
      CHECK(before.as<StreamDestroyed>().stream == failed.stream);
      CHECK(failed.role == CallRole::kOther);
    } else if (before.is<EventDestroyed>()) {
      CHECK(before.as<EventDestroyed>().event == failed.event);
      CHECK(before.as<EventDestroyed>().call.name == failed.call.name);
    } else {
      Call call;  // the first field of all the others
      REQUIRE(Decoder::decode(before.payload, call));
      CHECK(call.fields() == failed.call.fields());
    }
  }
  CHECK(taken_back == std::vector{Released::kKind, Released::kKind, Released::kKind, Released::kKind,
                                  ModuleUnloaded::kKind, EventDestroyed::kKind, StreamDestroyed::kKind,
                                  GraphDestroyed::kKind, ExecDestroyed::kKind, GraphLaunched::kKind});
}

RECORDING("a capture and a library outlast a refused destruction") {
  const Events log = events_of_story("refusals");
  CHECK(log.all<NodeAdded>().size() == 1);
  CHECK(log.all<CaptureEnded>().size() == 1);
  CHECK(log.all<KernelDefined>().at(0).module == ModuleHandle{0x1234});
}

RECORDING("memory that was opened twice stays until it is closed twice") {
  const auto records = events_of_story("opened-twice").only<NodeAdded, HostMemorySeen>();
  REQUIRE(records.size() == 3);
  CHECK(records[1].is<HostMemorySeen>());
}

RECORDING("exported and opened events are shared") {
  const auto shared = events_of_story("shared-events").all<EventShared>();
  REQUIRE(shared.size() == 2);
  CHECK(shared[0].event == EventHandle{5});
  CHECK(shared[1].event == EventHandle{6});
}

RECORDING("a node is made updatable by its launch or by an attribute") {
  const auto records = events_of_story("updatable").only<NodeAdded, NodeMadeUpdatable>();
  REQUIRE(records.size() == 4);
  REQUIRE(records[2].is<NodeMadeUpdatable>());
  CHECK(records[2].as<NodeMadeUpdatable>().node == records[1].as<NodeAdded>().node);
  CHECK(records[3].as<NodeMadeUpdatable>().node == NodeHandle{9});
}

RECORDING("launches block if the variable was set when the driver started") {
  CHECK(events_of_story("blocking").all<ContextDefined>().at(0).launches_block);
  CHECK_FALSE(events_of_story("clean").all<ContextDefined>().at(0).launches_block);
}

RECORDING("a failure has its kind of work, and the driver's reason for this call alone") {
  const auto failures = events_of_story("failures").all<CallFailed>();
  REQUIRE(failures.size() == 4);
  CHECK(failures[0].work == std::vector{NodeKind::kConditional});
  CHECK(failures[0].driver_message == std::string(400, 'x'));
  CHECK(failures[1].work == std::vector{NodeKind::kKernel});
  CHECK(failures[1].driver_message == "Grid (0,1,1) of 0x... from /... is empty");
  CHECK(failures[2].work == std::vector{NodeKind::kCopy});
  CHECK(failures[2].driver_message.empty());
  CHECK(failures[3].work.empty());
}

RECORDING("an eager launch has its shape and scalars, however its arguments are passed") {
  const auto launches = events_of_story("scalars").all<KernelLaunched>();
  REQUIRE(launches.size() == 2);
  for (const KernelLaunched& launch : launches) {
    CHECK(launch.grid == Dim3{2, 3, 4});
    CHECK(launch.block == Dim3{5, 6, 7});
    CHECK(launch.shared_bytes == 128);
    CHECK(launch.words.size() == 1);
    REQUIRE(launch.scalars.size() == 2);
    CHECK(launch.scalars[0].fields() == std::tuple(16U, 1000U));
    CHECK(launch.scalars[1].fields() == std::tuple(24U, 3U));
  }
}

RECORDING("an unknown way to capture into a graph leaves the recording incomplete, even when it is linked directly") {
  const auto spots = events_of_story("recapture").all<BlindSpot>();
  REQUIRE(spots.size() == 1);
  CHECK(contains(spots[0].text, "cuStreamBeginRecaptureToGraph"));
  CHECK(spots[0].incomplete);
}

RECORDING("the public header's blocks name no allocator") {
  CHECK(events_of_story("arena").all<Allocated>().back().allocator == NameId::kNone);
}

}  // namespace graphlint::events
