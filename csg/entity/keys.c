#include "csg/entity/keys.h"

#include <string.h>

// Up to six decimals, and never an exponent.
static const char *number_text(Arena *arena, double value) {
    char *text = text_print(arena, "%.6f", round(clamp_double(value, -1e9, 1e9) * 1e6) / 1e6 + 0.0);
    size_t length = strlen(text);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector) {
    entity_set(arena, keys, key,
               text_print(arena, "%s %s %s", number_text(arena, vector.x),
                          number_text(arena, vector.y), number_text(arena, vector.z)));
}

void set_given_bounds(Arena *arena, Entity *keys, Box box) {
    const Vec3 mins = rounded(box.mins), maxs = rounded(box.maxs);
    entity_set(
        arena, keys, "zhlt_minsmaxs",
        text_print(arena, "%.0f %.0f %.0f %.0f %.0f %.0f", VEC3_PARTS(mins), VEC3_PARTS(maxs)));
}
