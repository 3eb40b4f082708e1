// Feeds a trace's decompressed records to the model, every rule and the outputs.
#include <random>

#include "analyzers/check_trace.h"
#include "tests/fuzz/outputs.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace graphlint::test {
namespace {

using Record = std::vector<std::uint8_t>;  // its kind, and then its fields

struct Records final : trace::RecordSink {
  void record(std::uint8_t kind, events::Bytes payload) override {
    Record& added = all.emplace_back(1, kind);
    added.insert(added.end(), payload.begin(), payload.end());
  }
  std::vector<Record> all;
};

void mutate(std::vector<Record>& records, std::minstd_rand& random) {
  // Definitions come first, and little survives a change to them.
  const auto pick = [&] {
    return records.begin() + static_cast<long>(std::max(random() % records.size(), random() % records.size()));
  };
  const auto chosen = pick();
  switch (random() % 4) {
    case 0:
      if (records.size() > 1) records.erase(chosen);
      return;
    case 1:
      records.insert(pick(), Record(*chosen));
      return;
    case 2:
      return std::iter_swap(chosen, pick());
    default:
      const std::size_t size = chosen->size();
      chosen->resize(size + 8);
      chosen->resize(LLVMFuzzerMutate(chosen->data(), size, chosen->size()));
  }
}

}  // namespace
}  // namespace graphlint::test

// A change to raw bytes nearly always breaks the lengths, and then never reaches the model. This changes records.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  graphlint::test::Records records;
  try {
    graphlint::trace::RecordSplitter(records).feed({data, size});
  } catch (const graphlint::Error&) {
    records.all.clear();
  }
  if (records.all.empty() || random() % 16 == 0) return LLVMFuzzerMutate(data, size, max_size);
  for (auto count = 1 + random() % 4; count > 0; --count) graphlint::test::mutate(records.all, random);
  std::uint8_t* next = data;
  for (const graphlint::test::Record& record : records.all) {
    if (static_cast<std::size_t>(next - data) + graphlint::events::kMaxVarintBytes + record.size() > max_size) break;
    next = std::copy(record.begin(), record.end(), graphlint::events::put_varint(next, record.size()));
  }
  return static_cast<std::size_t>(next - data);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    graphlint::analyzers::Checker checker({.keep_graphs = graphlint::analyzers::KeepGraphs::kYes});
    graphlint::trace::RecordSplitter(checker).feed({data, size});
    graphlint::test::write_an_output(checker.finish(), size);
  } catch (const graphlint::Error&) {
    return 0;  // a refusal with a message is the right answer to bad input
  }
  return 0;
}
