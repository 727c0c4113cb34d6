// Hashes, a table from hashes to array indices, and seeded random numbers.
#pragma once

#include "common/base/bytes.h"

// Every bit of the input moves every bit of the result (the SplitMix64 finaliser).
static inline uint64_t hash_u64(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

#define GOLDEN_64 UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_join(uint64_t hash, uint64_t value) {
    return hash_u64(hash * GOLDEN_64 + value + 1);
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
uint64_t hash_text_alike(const char *text); // ignores letter case

// Tells whether a file has changed. Several times as fast as hash_bytes on long runs.
uint64_t hash_long_bytes(uint64_t seed, Bytes bytes);

// CRC-32 of zip and PNG, without their inversions: start from, and end by inverting, all ones.
uint32_t crc32_update(uint32_t crc, Bytes bytes);

typedef struct {
    uint32_t hash;
    int32_t index; // plus one; 0 marks a free slot
} HashSlot;

// Finds items of an array that the caller keeps. A zeroed table is empty.
//
//     for (HashProbe p = hash_probe(&table, hash); hash_next(&p);)
//         if (same(items[p.index], wanted))
//             return p.index;
//     hash_insert(arena, &table, hash, ARRAY_PUSH(arena, &items, wanted));
typedef struct {
    HashSlot *slots;
    uint32_t mask;
    uint32_t count;
} HashTable;

typedef struct {
    const HashTable *table;
    uint32_t hash;
    uint32_t slot;
    int index;
} HashProbe;

// An empty table that takes this many items without growing.
HashTable hash_table_for(Arena *arena, int count);

void hash_insert(Arena *arena, HashTable *table, uint64_t hash, int index);

static inline HashProbe hash_probe(const HashTable *table, uint64_t hash) {
    return (HashProbe){table, (uint32_t)hash, (uint32_t)hash, -1};
}

static inline bool hash_next(HashProbe *probe) {
    while (probe->table->slots) {
        const HashSlot slot = probe->table->slots[probe->slot++ & probe->table->mask];
        if (!slot.index)
            break;
        if (slot.hash == probe->hash) {
            probe->index = slot.index - 1;
            return true;
        }
    }
    return false;
}

// Start one as `Random random = {seed}`.
typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_u64(Random *random) {
    return hash_u64(random->state += GOLDEN_64);
}

// In [0, count).
static inline int random_below(Random *random, int count) {
    return (int)((random_u64(random) >> 32) * (uint64_t)count >> 32);
}

// In [low, high).
static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * ((double)(random_u64(random) >> 11) * 0x1p-53);
}
