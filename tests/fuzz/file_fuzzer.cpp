// Feeds whole files to the reader: headers, compression, and the sealing of raw logs.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "analyzers/check_trace.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = memfd_create("fuzzed", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
  try {
    graphlint::analyzers::check_trace("/proc/self/fd/" + std::to_string(file), {}, {});
  } catch (const graphlint::Error&) {
    return 0;  // a refusal with a message is the right answer to bad input
  }
  return 0;
}
