// Compares the table of entry points with a toolkit's headers, so that a new toolkit shows what is missing.
// GRAPHLINT_TEST_TOOLKITS may list more include folders, separated by colons.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "recorder/driver/graph_related.h"
#include "tests/support/files.h"

namespace graphlint::test {
namespace {

struct Row {
  std::string name;
  int version;
  bool per_thread;
};

#define ROW(name, symbol, version, per_thread, ...) {name, version, per_thread},
const std::vector<Row> kTable{
#include "recorder/driver/entry_points.def"
};

// From names such as PFN_cuLaunchKernel_v7000_ptsz.
std::vector<Row> signatures_in(const Path& include) {
  const std::string text = trace::read_file(include / "cudaTypedefs.h"), marker = "*PFN_";
  std::vector<Row> rows;
  for (std::size_t at = text.find(marker); at != std::string::npos; at = text.find(marker, at + 1)) {
    const std::string type = text.substr(at + marker.size(), text.find(')', at) - at - marker.size());
    const std::size_t version = type.rfind("_v");
    rows.push_back({type.substr(0, version), std::stoi(type.substr(version + 2)), contains(type, "_pt")});
  }
  return rows;
}

bool is_covered(const Row& signature) {
  // A per-thread form's version only says when such forms came, which was in CUDA 7.
  return std::ranges::any_of(kTable, [&](const Row& row) {
    return row.name == signature.name && row.per_thread == signature.per_thread &&
           (row.version == signature.version || (signature.per_thread && signature.version == 7000));
  });
}

// Launches from before CUDA 4, and captures into a graphics queue, which make no graph. Calling one is a blind spot.
bool is_left_out(const Row& signature) {
  const bool has_32_bit_pointers =
      signature.version < 3020 && signature.name.starts_with("cuMem") && signature.name != "cuMemHostAlloc";
  const bool is_superseded =
      signature.version == 2000 && (signature.name.ends_with("Destroy") || signature.name.ends_with("Create") ||
                                    signature.name == "cuModuleGetGlobal");
  return has_32_bit_pointers || is_superseded || signature.name == "cuLaunch" ||
         signature.name.starts_with("cuLaunchGrid") || signature.name.ends_with("ToCig");
}

}  // namespace

TEST_CASE("the table has every signature that concerns graphs, and every version of a name that it wraps") {
  const char* more = std::getenv("GRAPHLINT_TEST_TOOLKITS");
  std::istringstream folders(GRAPHLINT_CUDA_INCLUDE_DIR ":" + std::string(more != nullptr ? more : ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::vector<Row> signatures = signatures_in(folder);
    REQUIRE(signatures.size() > 400);
    std::string missing;
    for (const Row& signature : signatures) {
      const bool is_wrapped = std::ranges::find(kTable, signature.name, &Row::name) != kTable.end();
      if ((is_wrapped || recorder::concerns_graphs(signature.name)) && !is_covered(signature) &&
          !is_left_out(signature)) {
        missing += signature.name + "@" + std::to_string(signature.version) + " ";
      }
    }
    CHECK_MESSAGE(missing.empty(), folder, " has ", missing);
  }
}

}  // namespace graphlint::test
