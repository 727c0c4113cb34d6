// Brushes that are read ahead come out as if the reader had met them itself.
#include "csg/map.h"
#include "tests/csg/inspect.h"

enum { BRUSHES = 400 }; // a good many stretches

// A line to each brace and face. Nothing is read ahead past a block comment within a brush.
static void print_brush(Buffer *text, int number, const char *texture, const char *comment) {
    buffer_print(text, "{ %s\n", comment);
    for (int side = 0; side < 4; side++)
        buffer_print(text, "( %d 0 0.5 ) ( 0 %d 0 ) ( 0 0 -1e2 ) %s%d %d 0 30 1 0.25 %s\n", number,
                     side, texture, (number * 7 + side) % 90, side, comment);
    buffer_print(text, "%s}\n", number % 97 == 96 ? "\n\n\n// a\n// long\n// gap\n\n\n\n" : "");
}

static Map read_map(const char *comment) {
    Buffer text = {.arena = test_arena()}, included = {.arena = test_arena()};
    buffer_print(&text, "{\n\"classname\" \"worldspawn\"\n\"message\" \"{ ( 1 2 3 )\"\n");
    for (int i = 0; i < BRUSHES; i++) {
        if (i % 150 == 20) { // no brush at all, and not to decide how its textures are spelt
            buffer_print(&text, "/*\n");
            print_brush(&text, i, "{FENCE", "");
            buffer_print(&text, "*/\n");
        }
        if (i == 300)
            buffer_print(&text, "$include more.map\n");
        print_brush(&text, i, i % 3 ? "{fence" : "Wall", comment);
        print_brush(&included, -i, "WALL", comment);
    }
    buffer_print(&text, "}\n");
    spit("m.map", buffer_bytes(&text));
    spit("more.map", buffer_bytes(&included));
    Map map = {.worker = pool_start(test_arena(), 2)};
    map_load(test_arena(), &(Log){.terminal = stdout}, &map, "m.map");
    return map;
}

TEST(reading_ahead_changes_nothing) {
    const Map ahead = read_map("// ahead"), plain = read_map("/* plain */");
    CHECK_EQUAL(ahead.side_count, 2 * BRUSHES * 4);
    CHECK_EQUAL(ahead.textures.count, plain.textures.count);
    for (int i = 0; i < plain.textures.count; i++)
        CHECK_TEXT(ahead.textures.at[i], plain.textures.at[i]);
    CHECK_EQUAL(ahead.entities.at[0].brushes.count, 2 * BRUSHES);
    for (int i = 0; i < 2 * BRUSHES; i++) {
        const MapBrush *a = &ahead.entities.at[0].brushes.at[i];
        const MapBrush *b = &plain.entities.at[0].brushes.at[i];
        CHECK(a->place.line == b->place.line && a->side_count == b->side_count);
        for (int k = 0; k < b->side_count; k++) {
            const MapSide *first = &a->sides[k], *second = &b->sides[k];
            CHECK(first->line == second->line && first->texture == second->texture);
            CHECK(vec3_equal(side_direction(first), side_direction(second)));
            CHECK(vec3_equal(first->projection.t.axis, second->projection.t.axis));
        }
    }
}
