// Indices grouped by a small key.
#pragma once

#include "common/base/arena.h"

typedef struct {
    int *first;   // by key, and one more: where its indices start in `members`
    int *members; // in rising order within each key
} Buckets;

// Each of the `count` keys is below `key_count`.
Buckets buckets_of_keys(Arena *arena, const int *keys, int count, int key_count);
