// Runs of bytes: building them, and reading them without passing the end. Numbers are
// little-endian.
#pragma once

#include "common/base/arena.h"
#include "common/sys/compiler.h"

#include <stdarg.h>
#include <stdbool.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// Whether a range, as a stranger's file gives it, lies within the bytes.
bool bytes_hold(Bytes bytes, int64_t offset, int64_t size);
Bytes bytes_slice(Bytes bytes, size_t offset, size_t size);
Bytes bytes_of_text(const char *text);
bool bytes_equal(Bytes a, Bytes b);
bool bytes_start_with(Bytes bytes, const char *magic);

// Start one as `Buffer buffer = {.arena = arena}`. A NUL always follows the contents.
typedef struct {
    Arena *arena;
    uint8_t *data;
    size_t size;
    size_t capacity;
} Buffer;

// Makes room for `size` more bytes, and returns where they will start.
uint8_t *buffer_reserve(Buffer *buffer, size_t size);
// Appends `size` zero bytes and returns where they start.
uint8_t *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_align(Buffer *buffer, size_t multiple);
void buffer_u8(Buffer *buffer, uint8_t value);
void buffer_u16(Buffer *buffer, uint16_t value);
void buffer_u32(Buffer *buffer, uint32_t value);
void buffer_i32(Buffer *buffer, int32_t value);
void buffer_u64(Buffer *buffer, uint64_t value);
void buffer_f32(Buffer *buffer, float value);
void buffer_string(Buffer *buffer, const char *text); // its length, then its bytes
void buffer_print(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprint(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
Bytes buffer_bytes(const Buffer *buffer);
const char *buffer_text(const Buffer *buffer);

// A read past the end gives zeros and sets `failed`, so a caller may check once, afterwards.
typedef struct {
    Bytes bytes;
    size_t offset;
    bool failed;
} Reader;

Bytes read_bytes(Reader *reader, size_t size); // empty on failure
uint16_t read_u16(Reader *reader);
uint32_t read_u32(Reader *reader);
int32_t read_i32(Reader *reader);
uint64_t read_u64(Reader *reader);
float read_f32(Reader *reader);
const char *read_string(Reader *reader, Arena *arena);
// A count of items, each at least `item_size` bytes long, that the rest of the input could hold.
int read_count(Reader *reader, size_t item_size);

static inline uint16_t load_u16(const uint8_t *at) {
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t load_u32(const uint8_t *at) {
    return load_u16(at) | (uint32_t)load_u16(at + 2) << 16;
}

static inline void store_u16(uint8_t *at, uint16_t value) {
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void store_u32(uint8_t *at, uint32_t value) {
    store_u16(at, (uint16_t)value);
    store_u16(at + 2, (uint16_t)(value >> 16));
}
