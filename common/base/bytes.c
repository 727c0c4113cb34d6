#include "common/base/bytes.h"

#include <stdio.h>
#include <string.h>

bool bytes_hold(Bytes bytes, int64_t offset, int64_t size) {
    return offset >= 0 && size >= 0 && (uint64_t)offset <= bytes.size &&
           (uint64_t)size <= bytes.size - (uint64_t)offset;
}

Bytes bytes_slice(Bytes bytes, size_t offset, size_t size) {
    return (Bytes){offset ? bytes.data + offset : bytes.data, size};
}

Bytes bytes_of_text(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

bool bytes_start_with(Bytes bytes, const char *magic) {
    const Bytes start = bytes_of_text(magic);
    return bytes.size >= start.size && bytes_equal(bytes_slice(bytes, 0, start.size), start);
}

uint8_t *buffer_reserve(Buffer *buffer, size_t size) {
    if (!buffer->data || buffer->capacity - buffer->size <= size) {
        const size_t needed = buffer->size + size + 1, doubled = 2 * buffer->capacity + 64;
        const size_t capacity = needed > doubled ? needed : doubled;
        buffer->data = arena_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

static uint8_t *claim(Buffer *buffer, size_t size) {
    uint8_t *start = buffer_reserve(buffer, size);
    buffer->size += size;
    start[size] = 0;
    return start;
}

uint8_t *buffer_extend(Buffer *buffer, size_t size) {
    return memset(claim(buffer, size), 0, size);
}

void buffer_append(Buffer *buffer, const void *data, size_t size) {
    if (size)
        memcpy(claim(buffer, size), data, size);
}

void buffer_align(Buffer *buffer, size_t multiple) {
    buffer_extend(buffer, (multiple - buffer->size % multiple) % multiple);
}

void buffer_u8(Buffer *buffer, uint8_t value) {
    *claim(buffer, 1) = value;
}

void buffer_u16(Buffer *buffer, uint16_t value) {
    store_u16(claim(buffer, 2), value);
}

void buffer_u32(Buffer *buffer, uint32_t value) {
    store_u32(claim(buffer, 4), value);
}

void buffer_i32(Buffer *buffer, int32_t value) {
    buffer_u32(buffer, (uint32_t)value);
}

void buffer_u64(Buffer *buffer, uint64_t value) {
    uint8_t *at = claim(buffer, 8);
    store_u32(at, (uint32_t)value);
    store_u32(at + 4, (uint32_t)(value >> 32));
}

void buffer_f32(Buffer *buffer, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    buffer_u32(buffer, bits);
}

void buffer_string(Buffer *buffer, const char *text) {
    const size_t length = strlen(text);
    buffer_u32(buffer, (uint32_t)length);
    buffer_append(buffer, text, length);
}

void buffer_vprint(Buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = (char *)buffer_reserve(buffer, 0);
    const size_t room = buffer->capacity - buffer->size;
    const int length = vsnprintf(end, room, format, arguments);
    if (length > 0 && (size_t)length >= room)
        vsnprintf((char *)buffer_reserve(buffer, (size_t)length), (size_t)length + 1, format,
                  again);
    claim(buffer, length > 0 ? (size_t)length : 0);
    va_end(again);
}

void buffer_print(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprint(buffer, format, arguments);
    va_end(arguments);
}

Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? (const char *)buffer->data : "";
}

Bytes read_bytes(Reader *reader, size_t size) {
    if (reader->failed || reader->offset > reader->bytes.size ||
        size > reader->bytes.size - reader->offset) {
        reader->failed = true;
        return bytes_of_text("");
    }
    reader->offset += size;
    return bytes_slice(reader->bytes, reader->offset - size, size);
}

uint16_t read_u16(Reader *reader) {
    const Bytes bytes = read_bytes(reader, 2);
    return reader->failed ? 0 : load_u16(bytes.data);
}

uint32_t read_u32(Reader *reader) {
    const Bytes bytes = read_bytes(reader, 4);
    return reader->failed ? 0 : load_u32(bytes.data);
}

int32_t read_i32(Reader *reader) {
    return (int32_t)read_u32(reader);
}

uint64_t read_u64(Reader *reader) {
    const Bytes bytes = read_bytes(reader, 8);
    return reader->failed ? 0 : load_u32(bytes.data) | (uint64_t)load_u32(bytes.data + 4) << 32;
}

float read_f32(Reader *reader) {
    const uint32_t bits = read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const char *read_string(Reader *reader, Arena *arena) {
    const Bytes bytes = read_bytes(reader, read_u32(reader));
    return memcpy(arena_alloc(arena, bytes.size + 1, 1), bytes.data, bytes.size);
}

int read_count(Reader *reader, size_t item_size) {
    const int32_t count = read_i32(reader);
    if (!bytes_hold(reader->bytes, (int64_t)reader->offset, count * (int64_t)item_size) ||
        count < 0)
        reader->failed = true;
    return reader->failed ? 0 : count;
}
