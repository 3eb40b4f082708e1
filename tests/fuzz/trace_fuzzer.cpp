// Feeds a trace's decompressed records to the model and every rule. Compression would only hide them from the fuzzer.
#include "analyzers/check_trace.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    graphlint::analyzers::Checker checker({.keep_graphs = true});
    graphlint::trace::RecordSplitter(checker).feed({data, size});
    totals_of(checker.finish());
  } catch (const graphlint::Error&) {
    return 0;  // a refusal with a message is the right answer to bad input
  }
  return 0;
}
