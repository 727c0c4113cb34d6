// Region allocation. Memory is given back a region at a time, and running out of it ends the
// program, so callers neither free nor check.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct ArenaBlock ArenaBlock;

// A zeroed Arena is empty and ready. It belongs to one thread at a time.
typedef struct {
    ArenaBlock *blocks; // shared by small allocations, newest first
    ArenaBlock *spare;  // released, kept for reuse
    ArenaBlock *large;  // one allocation each, newest first
    size_t used;        // bytes taken from the newest shared block
    size_t large_count;
} Arena;

typedef struct {
    ArenaBlock *blocks;
    size_t used;
    size_t large_count;
} ArenaMark;

// Room for `count` items of `size` bytes, aligned for any scalar type and never null.
void *arena_alloc(Arena *arena, size_t count, size_t size); // zeroed
void *arena_alloc_raw(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

// Enlarges an allocation of this arena, or null, keeping its bytes. The old address dies.
void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size);

// Takes memory from the system now, so that the next few small allocations cannot run out.
void arena_reserve(Arena *arena);

// Releasing a mark frees all that was allocated since, including arrays that have grown since.
ArenaMark arena_mark(const Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena);

#define NEW(arena, Type, count) ((Type *)arena_alloc(arena, (size_t)(count), sizeof(Type)))
#define NEW_RAW(arena, Type, count) ((Type *)arena_alloc_raw(arena, (size_t)(count), sizeof(Type)))
#define COPY(arena, Type, items, count) \
    ((Type *)arena_copy(arena, items, (size_t)(count), sizeof(Type)))
