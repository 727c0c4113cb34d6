#include "common/base/hash.h"

#include "common/base/text.h"

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    const uint8_t *at = data;
    uint64_t hash = seed ^ size, tail = 0;
    for (; size >= 8; at += 8, size -= 8)
        hash = hash_join(hash, load_u32(at) | (uint64_t)load_u32(at + 4) << 32);
    while (size)
        tail = tail << 8 | at[--size];
    return hash_join(hash, tail);
}

static inline uint64_t stirred(uint64_t lane, const uint8_t *word) {
    lane = (lane + (load_u32(word) | (uint64_t)load_u32(word + 4) << 32) + 1) * GOLDEN_64;
    return lane ^ lane >> 29;
}

// Four words at a time, each in a chain of its own, so that their multiplications overlap.
uint64_t hash_long_bytes(uint64_t seed, Bytes bytes) {
    uint64_t lanes[4] = {0};
    size_t done = 0;
    for (; bytes.size - done >= sizeof lanes; done += sizeof lanes) {
        const uint8_t *at = bytes.data + done;
        lanes[0] = stirred(lanes[0], at);
        lanes[1] = stirred(lanes[1], at + 8);
        lanes[2] = stirred(lanes[2], at + 16);
        lanes[3] = stirred(lanes[3], at + 24);
    }
    for (int i = 0; i < COUNT_OF(lanes); i++)
        seed = hash_join(seed, lanes[i]);
    return hash_bytes(hash_join(seed, done), bytes.data + done, bytes.size - done);
}

uint64_t hash_text_alike(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = (hash + (uint8_t)char_lower(*text)) * GOLDEN_64;
    return hash_u64(hash);
}

uint32_t crc32_update(uint32_t crc, Bytes bytes) {
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? UINT32_C(0xedb88320) : 0);
    }
    for (size_t i = 0; i < bytes.size; i++)
        crc = crc >> 8 ^ table[(crc ^ bytes.data[i]) & 0xff];
    return crc;
}

HashTable hash_table_for(Arena *arena, int count) {
    uint32_t mask = 7;
    while (mask / 2 < (uint32_t)count)
        mask = 2 * mask + 1;
    return (HashTable){NEW(arena, HashSlot, (size_t)mask + 1), mask};
}

static void place(HashTable *table, HashSlot entry) {
    uint32_t slot = entry.hash;
    while (table->slots[slot & table->mask].index)
        slot++;
    table->slots[slot & table->mask] = entry;
}

void hash_insert(Arena *arena, HashTable *table, uint64_t hash, int index) {
    // At most half full, so that a probe soon meets a free slot.
    if (table->count >= table->mask / 2) {
        const HashTable old = *table;
        table->mask = old.slots ? 2 * old.mask + 1 : 63;
        table->slots = NEW(arena, HashSlot, (size_t)table->mask + 1);
        for (uint32_t i = 0; old.slots && i <= old.mask; i++)
            if (old.slots[i].index)
                place(table, old.slots[i]);
    }
    place(table, (HashSlot){(uint32_t)hash, index + 1});
    table->count++;
}
