#include "vis/flow/buckets.h"

// The counts go two places up, so that filling a key's bucket leaves its end where the next key's
// start belongs.
Buckets buckets_of_keys(Arena *arena, const int *keys, int count, int key_count) {
    int *first = NEW(arena, int, key_count + 2), *members = NEW_RAW(arena, int, count);
    for (int i = 0; i < count; i++)
        first[keys[i] + 2]++;
    for (int key = 0; key < key_count; key++)
        first[key + 2] += first[key + 1];
    for (int i = 0; i < count; i++)
        members[first[keys[i] + 1]++] = i;
    return (Buckets){first, members};
}
