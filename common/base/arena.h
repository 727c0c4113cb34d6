// Region allocation. Memory is given back a region at a time, and running out of it ends the
// program, so callers neither free nor check.
#pragma once

#include "common/sys/compiler.h"

#include <stddef.h>
#include <stdint.h>

typedef struct ArenaBlock ArenaBlock;

// A zeroed Arena is empty and ready. It belongs to one thread at a time.
typedef struct {
    ArenaBlock *blocks;  // shared by small allocations, newest first
    ArenaBlock *spare;   // released, kept for reuse
    ArenaBlock *large;   // one allocation each, newest first
    unsigned char *next; // the free part of the newest shared block
    size_t left;
    size_t large_count;
} Arena;

typedef struct {
    ArenaBlock *blocks;
    unsigned char *next;
    size_t left;
    size_t large_count;
} ArenaMark;

// Room for `count` items of `size` bytes, aligned for any scalar type and never null.
void *arena_alloc(Arena *arena, size_t count, size_t size); // zeroed
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

enum { ARENA_ALIGNMENT = _Alignof(max_align_t), ARENA_FEW = 256 };

static inline size_t arena_rounded(size_t size) {
    return (size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
}

void *arena_alloc_any(Arena *arena, size_t count, size_t size); // arena_alloc_raw's slow path

// The same, not zeroed. A few small items cannot overflow the product, and never need a block to
// themselves.
static inline void *arena_alloc_raw(Arena *arena, size_t count, size_t size) {
    const size_t total = arena_rounded(count * size);
    if (CHECKS_ADDRESSES || (count | size) >= ARENA_FEW || total >= arena->left)
        return arena_alloc_any(arena, count, size);
    arena->left -= total;
    arena->next += total;
    return arena->next - total;
}

// Enlarges an allocation of this arena, or null, keeping its bytes. The old address dies.
void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size);

// Takes memory from the system now, so that the next few small allocations cannot run out.
void arena_reserve(Arena *arena);

// Releasing a mark frees all that was allocated since, including arrays that have grown since.
static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->blocks, arena->next, arena->left, arena->large_count};
}

void arena_release_blocks(Arena *arena, const ArenaBlock *newest, size_t large_count);

static inline void arena_release(Arena *arena, ArenaMark mark) {
    if (arena->blocks != mark.blocks || arena->large_count > mark.large_count)
        arena_release_blocks(arena, mark.blocks, mark.large_count);
    arena->next = mark.next;
    arena->left = mark.left;
}

void arena_free(Arena *arena);

#define NEW(arena, Type, count) ((Type *)arena_alloc(arena, (size_t)(count), sizeof(Type)))
#define NEW_RAW(arena, Type, count) ((Type *)arena_alloc_raw(arena, (size_t)(count), sizeof(Type)))
#define COPY(arena, Type, items, count) \
    ((Type *)arena_copy(arena, items, (size_t)(count), sizeof(Type)))
