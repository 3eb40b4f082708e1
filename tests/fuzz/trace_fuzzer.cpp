// Feeds a trace's decompressed records to the model, every rule and the outputs.
#include "analyzers/check_trace.h"
#include "tests/fuzz/outputs.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    graphlint::analyzers::Checker checker({.keep_graphs = true});
    graphlint::trace::RecordSplitter(checker).feed({data, size});
    graphlint::test::write_an_output(checker.finish(), size);
  } catch (const graphlint::Error&) {
    return 0;  // a refusal with a message is the right answer to bad input
  }
  return 0;
}
