// Feeds text to the importer of NVIDIA's dumps, the rules that run on them and the outputs.
#include "dump/dump.h"
#include "tests/fuzz/outputs.h"
#include "trace/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    graphlint::test::write_an_output(graphlint::dump::check_dump_text(std::string(data, data + size), "fuzzed.dot"),
                                     size);
  } catch (const graphlint::Error&) {
    return 0;  // a refusal with a message is the right answer to bad input
  }
  return 0;
}
