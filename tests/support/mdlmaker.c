#include "tests/support/mdlmaker.h"

#include "common/math/scalar.h"

#include <string.h>

static size_t add_records(Buffer *out, size_t size) {
    buffer_align(out, 4);
    buffer_extend(out, size);
    return out->size - size;
}

static void set_int(Buffer *out, size_t at, size_t value) {
    store_u32(out->data + at, (uint32_t)value);
}

static void set_real(Buffer *out, size_t at, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    store_u32(out->data + at, bits);
}

// Sets the count at `field` and the offset after it.
static size_t add_table(Buffer *out, size_t field, size_t count, size_t size) {
    const size_t table = add_records(out, count * size);
    set_int(out, field, count);
    set_int(out, field + 4, table);
    return table;
}

static void add_skeleton(Buffer *out) {
    const size_t root = add_table(out, 140, 2, 112), child = root + 112;
    set_int(out, root + 32, UINT32_MAX);        // no parent
    set_real(out, root + 96, 0.5f);             // the scale of its z track
    set_real(out, child + 72, 32);              // z
    set_real(out, child + 84, (float)(PI / 2)); // yaw

    add_table(out, 172, 1, 104); // the group of sequences in this file
    const size_t sequence = add_table(out, 164, 1, 176), tracks = add_records(out, 2 * 12);
    set_int(out, sequence + 56, 1);  // frames
    set_int(out, sequence + 120, 1); // blends
    set_int(out, sequence + 124, tracks);
    store_u16(out->data + tracks + 4, (uint16_t)(out->size - tracks));
    buffer_u16(out, 0x0101); // one value, for one frame
    buffer_u16(out, 128);
}

static void add_plate(Buffer *out, size_t choice, int length, bool as_fan) {
    const size_t bones = add_table(out, choice + 80, 4, 1), vertices = add_records(out, 4 * 12);
    set_int(out, choice + 88, vertices);
    for (size_t i = 0; i < 4; i++) {
        out->data[bones + i] = 1;
        set_real(out, vertices + 12 * i, i & 1 ? 16 : -16);
        set_real(out, vertices + 12 * i + 4, i & 2 ? (float)-length : 0);
    }
    const size_t mesh = add_table(out, choice + 72, 1, 20);
    set_int(out, mesh, 2);
    set_int(out, mesh + 4, out->size);
    buffer_u16(out, (uint16_t)(as_fan ? -4 : 4));
    for (int i = 0; i < 4; i++) {
        const int vertex = as_fan && i >= 2 ? 5 - i : i;
        buffer_u16(out, (uint16_t)vertex);
        buffer_u16(out, 0);
        buffer_u16(out, vertex & 2 ? 16 : 0);
        buffer_u16(out, vertex & 1 ? 16 : 0);
    }
    buffer_u16(out, 0);
}

static void add_skins(Buffer *out) {
    enum { SKINS = 3, SIDE = 16 };
    const size_t flags[SKINS] = {0, 0x40, 0x20};
    const size_t textures = add_table(out, 180, SKINS, 80), slots = add_table(out, 196, SKINS, 2);
    set_int(out, 192, 1);
    const size_t pixels = add_records(out, SIDE * SIDE + 768);
    set_int(out, 188, pixels);
    for (size_t i = 0; i < SIDE; i++)
        memset(out->data + pixels + SIDE * i, 255, SIDE / 2);
    for (size_t i = 0; i < SKINS; i++) {
        store_u16(out->data + slots + 2 * i, (uint16_t)i);
        set_int(out, textures + 80 * i + 64, flags[i]);
        set_int(out, textures + 80 * i + 68, SIDE);
        set_int(out, textures + 80 * i + 72, SIDE);
        set_int(out, textures + 80 * i + 76, pixels);
    }
}

Bytes mdl_make(Arena *arena, bool with_textures) {
    Buffer out = {.arena = arena};
    buffer_append(&out, "IDST", 4);
    buffer_i32(&out, 10);
    buffer_extend(&out, 236);
    add_skeleton(&out);
    if (with_textures)
        add_skins(&out);
    const size_t part = add_table(&out, 204, 1, 76), choices = add_records(&out, 2 * 112);
    set_int(&out, part + 64, 2);
    set_int(&out, part + 68, 1);
    set_int(&out, part + 72, choices);
    add_plate(&out, choices + 112, 32, true);
    add_plate(&out, choices, 64, false);
    set_int(&out, 72, out.size);
    return buffer_bytes(&out);
}
