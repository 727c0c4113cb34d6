// A priority queue: a binary heap of items, which come out by the least key first.
#pragma once

#include "common/base/array.h"

typedef struct {
    uint64_t key;
    int item;
} HeapEntry;

typedef ARRAY(HeapEntry) Heap;

static inline void heap_push(Arena *arena, Heap *heap, uint64_t key, int item) {
    const HeapEntry entry = {key, item};
    int hole = ARRAY_PUSH(arena, heap, entry);
    for (; hole && heap->at[(hole - 1) / 2].key > key; hole = (hole - 1) / 2)
        heap->at[hole] = heap->at[(hole - 1) / 2];
    heap->at[hole] = entry;
}

// The heap must not be empty.
static inline int heap_pop(Heap *heap) {
    const HeapEntry first = heap->at[0], last = heap->at[--heap->count];
    int hole = 0;
    for (int child = 1; child < heap->count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < heap->count && heap->at[child + 1].key < heap->at[child].key;
        if (heap->at[child].key >= last.key)
            break;
        heap->at[hole] = heap->at[child];
    }
    heap->at[hole] = last;
    return first.item;
}
