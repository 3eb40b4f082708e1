#include "tool/run_sanitizer.h"

#include <fmt/core.h>
#include <glob.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "trace/error.h"
#include "trace/events/raw_log.h"

namespace graphlint::tool {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Toolkits and environments, the program's own first.
std::vector<trace::Path> likely_prefixes(const trace::Path& program) {
  std::vector<trace::Path> prefixes{std::filesystem::absolute(program).parent_path().parent_path()};
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"}) {
    if (!variable(name).empty()) prefixes.emplace_back(variable(name));
  }
  std::istringstream path(variable("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) prefixes.push_back(trace::Path(folder) / "..");
  if (!variable("HOME").empty()) prefixes.push_back(trace::Path(variable("HOME")) / ".local");
  prefixes.insert(prefixes.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/nvidia-cuda-toolkit"});
  return prefixes;
}

trace::Path library_under(const trace::Path& prefix) {
  std::string literal;
  for (const char letter : prefix.string()) literal += {'\\', letter};
  const std::string pattern = fmt::format("{}/{{compute-sanitizer,lib/python3*/*-packages/nvidia/*/{{*,*/*}}}}/{}",
                                          literal, events::kSanitizerLibrary);
  glob_t found{};
  const trace::Path library = glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0 ? found.gl_pathv[0] : "";
  globfree(&found);
  return library;
}

}  // namespace

trace::Path find_sanitizer_library(const trace::Path& program) {
  for (const char* name :
       {"CUDA_INJECTION64_PATH", "NV_SANITIZER_INJECTION_PORT_BASE", "NV_COMPUTE_PROFILER_PERFWORKS_DIR"}) {
    if (!variable(name).empty()) {
      throw Error(
          fmt::format("--probe footprints needs NVIDIA's callback interface, but {} is set, so a profiler or "
                      "compute-sanitizer will hold it",
                      name));
    }
  }
  if (const trace::Path given = variable(events::kSanitizerVariable); !given.empty()) {
    if (std::error_code ignored; std::filesystem::is_regular_file(given, ignored))
      return std::filesystem::absolute(given);
    throw Error(fmt::format("{} names {}, which is no file", events::kSanitizerVariable, given.string()));
  }
  for (const trace::Path& prefix : likely_prefixes(program)) {
    if (const trace::Path library = library_under(prefix); !library.empty()) return std::filesystem::canonical(library);
  }
  throw Error(
      fmt::format("--probe footprints needs {}. Install pip's nvidia-cuda-sanitizer-api, conda's "
                  "cuda-sanitizer-api or the CUDA toolkit, or set {} to its path",
                  events::kSanitizerLibrary, events::kSanitizerVariable));
}

}  // namespace graphlint::tool
