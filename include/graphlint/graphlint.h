/* Tells graphlint about a custom allocator's blocks, and names buffers and graphs in its reports.
 *
 * Header-only, for C and C++. There is nothing to link: without graphlint each call is one test of a null pointer.
 * Every function may be called from any thread, and under the allocator's own lock.
 */
#ifndef GRAPHLINT_GRAPHLINT_H
#define GRAPHLINT_GRAPHLINT_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers): this is also a C header */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

/* The pool of blocks that any later allocation may take over. Other pools have a non-zero id of your choice. */
#define GRAPHLINT_DEFAULT_POOL 0

#ifdef __cplusplus
extern "C" {
#endif

/* `noplt` makes a position-dependent executable look the symbol up at run time too, not at link time. */
#if defined(__GNUC__) && !defined(__clang__)
#define GRAPHLINT_IMPORT __attribute__((weak, visibility("default"), noplt))
#else
#define GRAPHLINT_IMPORT __attribute__((weak, visibility("default")))
#endif

/* Defined by the recorder. Call the functions below instead. */
GRAPHLINT_IMPORT void graphlint_v1_block_allocated(const void* block, size_t size, uint64_t pool);
GRAPHLINT_IMPORT void graphlint_v1_block_released(const void* block);
GRAPHLINT_IMPORT void graphlint_v1_private_pool_created(uint64_t pool);
GRAPHLINT_IMPORT void graphlint_v1_pool_destroyed(uint64_t pool);
GRAPHLINT_IMPORT void graphlint_v1_name_buffer(const void* buffer, const char* name);
GRAPHLINT_IMPORT void graphlint_v1_name_graph(const void* graph, const char* name);

/* Call after handing out a block of device or pinned memory. */
static inline void graphlint_block_allocated(const void* block, size_t size, uint64_t pool) {
  if (graphlint_v1_block_allocated) graphlint_v1_block_allocated(block, size, pool);
}

/* Call before the block can be handed out again. */
static inline void graphlint_block_released(const void* block) {
  if (graphlint_v1_block_released) graphlint_v1_block_released(block);
}

/* Declares a pool that only graphs allocate from, so that its released blocks stay valid for their replays. */
static inline void graphlint_private_pool_created(uint64_t pool) {
  if (graphlint_v1_private_pool_created) graphlint_v1_private_pool_created(pool);
}

/* Releases every block of the pool, as resetting an arena does. The id may be used again. */
static inline void graphlint_pool_destroyed(uint64_t pool) {
  if (graphlint_v1_pool_destroyed) graphlint_v1_pool_destroyed(pool);
}

/* Names the allocation or block that contains `buffer`. The name is copied. */
static inline void graphlint_name_buffer(const void* buffer, const char* name) {
  if (graphlint_v1_name_buffer) graphlint_v1_name_buffer(buffer, name);
}

/* Names a cudaGraph_t or a cudaGraphExec_t. The name is copied. */
static inline void graphlint_name_graph(const void* graph, const char* name) {
  if (graphlint_v1_name_graph) graphlint_v1_name_graph(graph, name);
}

#ifdef __cplusplus
}
#endif

#endif
