// Sets of small integers as rows of 64-bit words. The caller knows each row's length.
#pragma once

#include "common/sys/compiler.h"

#include <stdbool.h>
#include <stdint.h>

static inline int bitset_words(int bits) {
    return (bits + 63) / 64;
}

static inline bool bitset_has(const uint64_t *set, int bit) {
    return (set[bit >> 6] >> (bit & 63)) & 1;
}

static inline void bitset_add(uint64_t *set, int bit) {
    set[bit >> 6] |= UINT64_C(1) << (bit & 63);
}

static inline void bitset_remove(uint64_t *set, int bit) {
    set[bit >> 6] &= ~(UINT64_C(1) << (bit & 63));
}

static inline void bitset_unite(uint64_t *set, const uint64_t *other, int words) {
    for (int i = 0; i < words; i++)
        set[i] |= other[i];
}

static inline int bitset_count(const uint64_t *set, int words) {
    int count = 0;
    for (int i = 0; i < words; i++)
        count += count_bits(set[i]);
    return count;
}

// The lowest member at or above `from`, or -1.
static inline int bitset_next(const uint64_t *set, int words, int from) {
    uint64_t above = ~UINT64_C(0) << (from & 63);
    for (int i = from >> 6; i < words; i++, above = ~UINT64_C(0))
        if (set[i] & above)
            return i * 64 + lowest_bit(set[i] & above);
    return -1;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `bit` is being declared
#define BITSET_EACH(bit, set, words)                       \
    for (int bit = bitset_next(set, words, 0); (bit) >= 0; \
         (bit) = bitset_next(set, words, (bit) + 1))
// NOLINTEND(bugprone-macro-parentheses)
