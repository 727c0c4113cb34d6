#include "common/base/arena.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_SIZE = 32 << 10, // so that an arena used for little costs little
    BLOCK_SIZE = 128 << 10,      // they double up to this
    // From here on an allocation has a block to itself, and grows in place rather than leaving
    // copies behind. Under a sanitizer all do, so that it sees each one's ends.
    LARGE_SIZE = 64 << 10,
};

_Static_assert(ARENA_FEW *ARENA_FEW <= LARGE_SIZE, "arena_grow knows a large block by its size");

struct ArenaBlock {
    ArenaBlock *next, *previous; // only large blocks link back
    size_t size;
    _Alignas(max_align_t) unsigned char data[];
};

// The stage's x.err is written before it starts, so later stages still see this failure.
static _Noreturn void out_of_memory(void) {
    fflush(stdout);
    fputs("error: out of memory; close other programs, or lower -threads\n", stderr);
    _Exit(1);
}

static size_t checked_product(size_t count, size_t size) {
    if (size && count > SIZE_MAX / 4 / size)
        out_of_memory();
    return count * size;
}

static bool is_large(size_t size) {
    return CHECKS_ADDRESSES || size >= LARGE_SIZE;
}

static ArenaBlock *checked_block(ArenaBlock *block, size_t size) {
    if (!block)
        out_of_memory();
    block->size = size;
    return block;
}

static void *link_large(Arena *arena, ArenaBlock *block) {
    if (block->previous)
        block->previous->next = block;
    else
        arena->large = block;
    if (block->next)
        block->next->previous = block;
    return block->data;
}

static void *alloc_large(Arena *arena, size_t size, bool zeroed) {
    const size_t total = sizeof(ArenaBlock) + size;
    ArenaBlock *block = checked_block(zeroed ? calloc(1, total) : malloc(total), size);
    block->next = arena->large;
    block->previous = NULL;
    arena->large_count++;
    return link_large(arena, block);
}

static void add_block(Arena *arena, size_t needed) {
    ArenaBlock *block = arena->spare;
    if (block && block->size >= needed) {
        arena->spare = block->next;
    } else {
        size_t size = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK_SIZE;
        size = size > BLOCK_SIZE || size < needed ? BLOCK_SIZE : size;
        block = checked_block(malloc(sizeof(ArenaBlock) + size), size);
    }
    block->next = arena->blocks;
    arena->blocks = block;
    arena->next = block->data;
    arena->left = block->size;
}

static void *alloc_small(Arena *arena, size_t size) {
    size = arena_rounded(size);
    if (!arena->blocks || arena->left < size)
        add_block(arena, size);
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

void *arena_alloc_any(Arena *arena, size_t count, size_t size) {
    const size_t total = checked_product(count, size);
    return is_large(total) ? alloc_large(arena, total, false) : alloc_small(arena, total);
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    const size_t total = checked_product(count, size);
    return is_large(total) ? alloc_large(arena, total, true)
                           : memset(alloc_small(arena, total), 0, total);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc_raw(arena, count, size);
    return count && size ? memcpy(copy, items, count * size) : copy;
}

void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size) {
    if (!old || !old_size)
        return arena_alloc_raw(arena, new_size, 1);
    if (!is_large(old_size))
        return memcpy(arena_alloc_raw(arena, new_size, 1), old, old_size);
    void *block = (unsigned char *)old - offsetof(ArenaBlock, data);
    const size_t total = sizeof(ArenaBlock) + checked_product(new_size, 1);
    return link_large(arena, checked_block(realloc(block, total), new_size));
}

void arena_release_blocks(Arena *arena, const ArenaBlock *newest, size_t large_count) {
    while (arena->large && arena->large_count > large_count) {
        ArenaBlock *block = arena->large;
        arena->large = block->next;
        arena->large_count--;
        free(block);
    }
    if (arena->large)
        arena->large->previous = NULL;
    while (arena->blocks && arena->blocks != newest) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        block->next = arena->spare;
        arena->spare = block;
    }
}

void arena_reserve(Arena *arena) {
    const ArenaMark mark = arena_mark(arena);
    alloc_small(arena, LARGE_SIZE);
    arena_release(arena, mark);
}

void arena_free(Arena *arena) {
    arena_release(arena, (ArenaMark){0});
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->next;
        free(block);
    }
}
