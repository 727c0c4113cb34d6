#include "tests/rad/halflife_sketch.h"

#include "common/sys/file.h"

#include <string.h>

static const char *take_word(const char **cursor) {
    const size_t length = strcspn(*cursor, " ");
    const char *word = text_copy_n(test_arena(), *cursor, length);
    *cursor += length + ((*cursor)[length] != '\0');
    return word;
}

static Vec3 take_point(const char **cursor) {
    Vec3 point;
    for (int i = 0; i < 3; i++)
        CHECK(parse_number(take_word(cursor), &point.v[i]));
    return point;
}

static void follow(MapMaker *map, Buffer *rad_file, const char *rest) {
    const char *command = take_word(&rest);
    if (text_equal(command, "box")) {
        const Vec3 mins = take_point(&rest), maxs = take_point(&rest);
        map_box(map, (Box){mins, maxs}, rest);
    } else if (text_equal(command, "with")) {
        const char *classname = take_word(&rest);
        if (text_equal(classname, "world"))
            map_world(map);
        else
            map_entity(map, classname, rest);
    } else if (text_equal(command, "worldspawn")) {
        map_world_keys(map, rest);
    } else if (text_equal(command, "line")) {
        buffer_print(rad_file, "%s\n", rest);
    } else {
        const Vec3 origin = take_point(&rest);
        map_point(map, command, origin, rest);
    }
}

MapMaker *sketch(const char *text) {
    const Strings commands = text_split(test_arena(), text, ";");
    const bool has_room = commands.count && text_starts(commands.at[0], "room ");
    MapMaker *map =
        standard_room(GAME_HALFLIFE, has_room ? commands.at[0] + strlen("room ") : "white");
    Buffer rad_file = {.arena = test_arena()};
    for (int i = has_room; i < commands.count; i++)
        follow(map, &rad_file, commands.at[i]);
    file_remove("m.rad");
    if (rad_file.size)
        spit("m.rad", buffer_bytes(&rad_file));
    return map;
}

Compiled light_sketch(const char *text, const char *rad_flags) {
    return compile(sketch(text), (Flags){.vis = "", .rad = rad_flags});
}

void check_luxels(const LuxelCase *cases, int count) {
    Buffer faults = {.arena = test_arena()};
    for (const LuxelCase *row = cases; row < cases + count; row++) {
        const Compiled lit =
            light_sketch(row->sketch, text_print(test_arena(), "-bounce 0 %s", row->flags));
        const Vec3 normal = vec3_length(row->normal) > 0 ? row->normal : UP;
        const Vec3 got = luxel_at(&lit.bsp, row->point, normal, row->style);
        Vec3 wanted;
        if (parse_numbers(row->wanted, wanted.v, 3) == 1)
            wanted.y = wanted.z = wanted.x;
        if (vec3_greatest(vec3_abs(vec3_sub(got, wanted))) > 2)
            buffer_print(&faults, "\n  %s: " VEC3_FORMAT ", not %s", row->name, VEC3_PARTS(got),
                         row->wanted);
    }
    if (faults.size)
        FAIL("%s", buffer_text(&faults));
}
