#include "common/base/array.h"

#include <limits.h>
#include <string.h>

void *array_grow(Arena *arena, void *items, int *capacity, int64_t needed, size_t size) {
    if (needed > INT_MAX)
        return arena_alloc_raw(arena, SIZE_MAX, size); // out of memory, by another name
    const int64_t doubled = *capacity < 4 ? 4 : 2 * (int64_t)*capacity;
    const int64_t wanted = doubled < needed || doubled > INT_MAX ? needed : doubled;
    items = arena_grow(arena, items, (size_t)*capacity * size, (size_t)wanted * size);
    *capacity = (int)wanted;
    return items;
}

typedef struct {
    size_t size;
    Compare compare;
    const void *context;
    char *spare;
} Sorter;

static void merge_sort(const Sorter *sorter, char *items, int count) {
    if (count < 2)
        return;
    const size_t size = sorter->size, half = (size_t)(count / 2) * size;
    char *right = items + half;
    const char *const end = items + (size_t)count * size;
    merge_sort(sorter, items, count / 2);
    merge_sort(sorter, right, count - count / 2);
    if (sorter->compare(right - size, right, sorter->context) <= 0)
        return;

    const char *left = memcpy(sorter->spare, items, half);
    for (const char *const left_end = left + half; left < left_end; items += size) {
        if (right < end && sorter->compare(left, right, sorter->context) > 0) {
            memcpy(items, right, size);
            right += size;
        } else {
            memcpy(items, left, size);
            left += size;
        }
    }
}

void sort_stable(Arena *scratch, void *items, int count, size_t size, Compare compare,
                 const void *context) {
    const ArenaMark mark = arena_mark(scratch);
    const Sorter sorter = {size, compare, context, arena_alloc_raw(scratch, count / 2, size)};
    merge_sort(&sorter, items, count);
    arena_release(scratch, mark);
}

static void insertion_sort(uint64_t *values, int count) {
    for (int i = 1; i < count; i++) {
        const uint64_t value = values[i];
        int k = i;
        for (; k > 0 && values[k - 1] > value; k--)
            values[k] = values[k - 1];
        values[k] = value;
    }
}

// A radix sort from the top byte that differs, down until the runs are short.
static void radix_sort(uint64_t *values, uint64_t *spare, int count) {
    enum { SHORT_RUN = 40 }; // about where clearing 256 counters costs more than inserting does
    if (count <= SHORT_RUN) {
        insertion_sort(values, count);
        return;
    }
    uint64_t differing = 0;
    for (int i = 1; i < count; i++)
        differing |= values[i] ^ values[0];
    if (!differing)
        return;
    int shift = 0;
    while (differing >> shift > 0xff)
        shift++;

    int ends[257] = {0};
    for (int i = 0; i < count; i++)
        ends[((values[i] >> shift) & 0xff) + 1]++;
    for (int digit = 0; digit < 256; digit++)
        ends[digit + 1] += ends[digit];
    for (int i = 0; i < count; i++)
        spare[ends[(values[i] >> shift) & 0xff]++] = values[i];
    memcpy(values, spare, (size_t)count * sizeof *values);
    for (int digit = 0, start = 0; digit < 256; start = ends[digit++])
        if (ends[digit] - start > 1)
            radix_sort(values + start, spare, ends[digit] - start);
}

void sort_u64(Arena *scratch, uint64_t *values, int count) {
    const ArenaMark mark = arena_mark(scratch);
    radix_sort(values, NEW_RAW(scratch, uint64_t, count), count);
    arena_release(scratch, mark);
}
