// Short lists of indices, used as sets.
#pragma once

#include "common/base/array.h"

// From the end, since the item is most often the one that was added last.
static inline bool ints_hold(const int *items, int count, int item) {
    while (count && items[count - 1] != item)
        count--;
    return count > 0;
}

// Returns whether the item was new.
static inline bool ints_add_once(Arena *arena, Ints *items, int item) {
    if (ints_hold(items->at, items->count, item))
        return false;
    ARRAY_PUSH(arena, items, item);
    return true;
}
