// The functions behind include/graphlint/graphlint.h.
#include "include/graphlint/graphlint.h"
#include "recorder/adapters/blocks.h"
#include "recorder/core/log.h"
#include "recorder/core/stacks.h"

namespace graphlint::recorder {
namespace {

void log_pool(std::uint64_t pool, events::PoolChanged::State state) {
  if (const Recording recording(start_unless_forked()); recording) {
    log(events::PoolChanged{{{}, current_stack()}, events::PoolId{pool}, state});
  }
}

void log_name(const void* buffer, const void* graph, const char* name) {
  constexpr std::size_t kLongestName = 256;
  if (const Recording recording; recording && name != nullptr) {
    log(events::Named{address_of(buffer), address_of(graph),
                      std::string(std::string_view(name).substr(0, kLongestName))});
  }
}

}  // namespace

}  // namespace graphlint::recorder

using namespace graphlint::recorder;  // NOLINT(google-build-using-namespace)
using PoolState = graphlint::events::PoolChanged::State;

void graphlint_v1_block_allocated(const void* block, size_t size, uint64_t pool) {
  log_block_allocated(nullptr, address_of(block), size, graphlint::events::PoolId{pool});
}
void graphlint_v1_block_released(const void* block) { log_block_released(address_of(block)); }
void graphlint_v1_private_pool_created(uint64_t pool) { log_pool(pool, PoolState::kPrivate); }
void graphlint_v1_pool_destroyed(uint64_t pool) { log_pool(pool, PoolState::kDestroyed); }
void graphlint_v1_name_buffer(const void* buffer, const char* name) { log_name(buffer, nullptr, name); }
void graphlint_v1_name_graph(const void* graph, const char* name) { log_name(nullptr, graph, name); }
