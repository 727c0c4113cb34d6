// Growable arrays in an arena, and sorting. The macros evaluate `array` more than once.
#pragma once

#include "common/base/arena.h"

#include <stdbool.h>
#include <string.h>

#define COUNT_OF(table) ((int)(sizeof(table) / sizeof(*(table))))

// A zeroed array is empty. Growth moves `at`, and must always use the same arena.
#define ARRAY(Type)   \
    struct {          \
        Type *at;     \
        int count;    \
        int capacity; \
    }

typedef ARRAY(int) Ints;
typedef ARRAY(const char *) Strings;

// Makes room for `extra` more items without counting them.
#define ARRAY_RESERVE(arena, array, extra)                                                 \
    ((array)->capacity - (array)->count < (extra)                                          \
         ? (void)((array)->at =                                                            \
                      array_grow(arena, (array)->at, &(array)->capacity,                   \
                                 (int64_t)(array)->count + (extra), sizeof(*(array)->at))) \
         : (void)0)

// Appends a value, which may read the array but must not grow it, and yields its index.
#define ARRAY_PUSH(arena, array, ...) \
    (ARRAY_RESERVE(arena, array, 1), (array)->at[(array)->count] = (__VA_ARGS__), (array)->count++)

// A loop with a pointer to each item. An empty array may be null, to which C allows no sum.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the item
#define ARRAY_EACH(Type, item, array) \
    for (Type *item = (array)->at; item && item < (array)->at + (array)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// Replaces the array by `length` zeroed items.
#define ARRAY_NEW(arena, array, length)             \
    ((array)->count = (array)->capacity = (length), \
     (array)->at = arena_alloc(arena, (size_t)(array)->count, sizeof(*(array)->at)))

void *array_grow(Arena *arena, void *items, int *capacity, int64_t needed, size_t size);

// Negative, zero or positive as `a` sorts before, with or after `b`.
typedef int (*Compare)(const void *a, const void *b, const void *context);
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Stable, so that ties fall the same way on every platform, which qsort does not promise.
void sort_stable(Arena *scratch, void *items, int count, size_t size, Compare compare,
                 const void *context);

// Sorts by value. With a key in the high half and an index in the low, this sorts anything fast.
void sort_u64(Arena *scratch, uint64_t *values, int count);

// An integer that orders as the float does.
static inline uint32_t sort_key_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (bits >> 31 ? UINT32_MAX : UINT32_C(1) << 31);
}

static inline bool is_index(int64_t index, int count) {
    return index >= 0 && index < count;
}

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

static inline int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}

static inline void strings_append(Arena *arena, Strings *strings, Strings more) {
    for (int i = 0; i < more.count; i++)
        ARRAY_PUSH(arena, strings, more.at[i]);
}

// Short lists of indices, used as sets. The search starts at the end, since the item is most often
// the one that was added last.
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
