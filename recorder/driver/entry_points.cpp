#include "recorder/driver/entry_points.h"

#include <algorithm>
#include <cstring>

#include "recorder/core/symbols.h"
#include "recorder/driver/graph_related.h"
#include "recorder/driver/hooks/executables.h"
#include "recorder/driver/hooks/graphs.h"
#include "recorder/driver/hooks/listings.h"
#include "recorder/driver/hooks/memory.h"
#include "recorder/driver/hooks/modules.h"
#include "recorder/driver/hooks/streams.h"
#include "recorder/driver/hooks/work.h"

namespace graphlint::recorder {
namespace {

// The newest toolkit whose headers the table was compared with.
constexpr int kNewestKnownVersion = 13020;

void* wrap(const Binding* row, const char* name, void* real) {
  if (is_recorder_code(address_of(real)) || !recording_is_wanted()) return real;
  if (row != nullptr) return bind(*row, real);
  return concerns_graphs(name) ? wrap_unknown(name, real) : real;
}

const Binding* row_for_symbol(const char* symbol) {
  const auto rows = entry_points();
  const auto row =
      std::ranges::find_if(rows, [symbol](const Binding& known) { return std::strcmp(known.symbol, symbol) == 0; });
  return row != rows.end() ? &*row : nullptr;
}

// The driver's own choice: the newest signature that is not newer than the request.
const Binding* row_for_request(const char* name, int version, bool per_thread_stream) {
  const Binding* chosen = nullptr;
  for (const Binding& row : entry_points()) {
    if (row.version <= version && (per_thread_stream || !row.per_thread_stream) && std::strcmp(row.name, name) == 0)
      chosen = &row;
  }
  return chosen;
}

// `Status` is the out-parameter that the second version added.
template <class... Status>
CUresult get_proc_address(const char* name, void** function, int version, cuuint64_t flags, Status... status) {
  Binding& binding = *graphlint_current_binding;
  if (binding.real == nullptr) binding.real = next_driver_definition(binding.symbol);
  auto* real = reinterpret_cast<CUresult (*)(const char*, void**, int, cuuint64_t, Status...)>(binding.real.load());
  const CUresult result = real != nullptr ? real(name, function, version, flags, status...) : CUDA_ERROR_NOT_FOUND;
  if (result != CUDA_SUCCESS || name == nullptr || function == nullptr || *function == nullptr) return result;

  const Binding* row = row_for_request(name, version, (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0);
  // A newer toolkit may have given the name a new signature. If so, the driver answers differently for the old one.
  if (void* known = nullptr;
      row != nullptr && version > kNewestKnownVersion &&
      (real(name, &known, kNewestKnownVersion, flags, Status{}...) != CUDA_SUCCESS || known != *function)) {
    row = nullptr;
  }
  *function = wrap(row, name, *function);
  return result;
}

}  // namespace

namespace hooks {
using enum Region::Space;

extern "C" {
#define ROW(name, symbol, version, per_thread, ...) {&kHook<&__VA_ARGS__>, nullptr, name, symbol, version, per_thread},
constinit Binding graphlint_entry_points[] = {
#include "recorder/driver/entry_points.def"
};
}
}  // namespace hooks

// Programs linked with -lcuda reach the hooks through these exports.
#define ROW(name, symbol, ...)                                                   \
  GRAPHLINT_EXPORTED_STUB(symbol, "graphlint_entry_points + 64 * graphlint_row") \
  ".set graphlint_row, graphlint_row + 1\n"
asm(".set graphlint_row, 0\n"
#include "recorder/driver/entry_points.def"
#include "recorder/driver/unknown_entry_points.h"
);

std::span<Binding> entry_points() { return hooks::graphlint_entry_points; }

void forget_call_names() {
  for (auto bindings : {entry_points(), dynamic_bindings()}) {
    for (Binding& binding : bindings) binding.name_id = events::NameId::kNone;
  }
}

bool is_wrapped_symbol(const char* symbol) { return row_for_symbol(symbol) != nullptr || concerns_graphs(symbol); }

void* wrap_exported_symbol(const char* symbol, void* real) { return wrap(row_for_symbol(symbol), symbol, real); }

}  // namespace graphlint::recorder
