#include "tests/support/specimen.h"

#include "common/sys/file.h"

// A wedge in the standard format with QuArK's comments, and a tetrahedron as Radiant writes it.
static const char *const dialects =
    "// brush 8\n{\n"
    "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) white 0 0 0 1 1 //TX1\n"
    "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) \"white\" 8 -0 45 .5 2 0 0 0\n"
    "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) white 0 0 0 1 1 //TX2\n"
    "( 0 16 0 ) ( 1 16 0 ) ( 0 16 1 ) white 0 0 0 1 1 ; far side\n"
    "( 24 0 0 ) ( 0 0 1.6e1 ) ( 24 1 0 ) white 0 0 0 1 1\n}\n"
    "{\nbrushDef\n{\n"
    "( 80 0 0 ) ( 80 1 0 ) ( 80 0 1 ) ( ( 0.0625 0 0 ) ( 0 0.0625 0 ) ) white 0 0 0\n"
    "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) ( ( 0.0625 0 0 ) ( 0 0.0625 0 ) ) white 0 0 0\n"
    "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) ( ( 0.0625 0 0 ) ( 0 0.0625 0 ) ) white 0 0 0\n"
    "( 92 0 0 ) ( 80 0 12 ) ( 80 12 0 ) ( ( 0.0625 0 0 ) ( 0 0.0625 0 ) ) white 0 0 0\n}\n}\n";

bool specimen_save(Arena *arena, GameId game, const char *name) {
    MapMaker *map = map_new(arena, game);
    map_room(map, box_of(0, 0, 0, 224, 128, 128), "white white white white white sky");
    map_box(map, box_of(96, 0, 0, 112, 64, 128), "white");
    map_box(map, box_of(112, 0, 0, 224, 64, 16), game == GAME_QUAKE ? "*water" : "!water");
    map_text(map, dialects);
    map_entity(map, "func_detail", "zhlt_detaillevel=1|_phong=1");
    map_box(map, box_of(0, 96, 0, 16, 128, 32), "red");
    map_entity(map, "func_wall", "rendermode=4|renderamt=255");
    map_box(map, box_of(100, 64, 0, 104, 128, 32), "{fence");
    map_point(map, "info_player_start", vec3(48, 48, 48), "angle=90");
    map_point(map, "light", vec3(160, 64, 96), "_light=255 255 128 200|targetname=lamp");
    map_point(map, "item_health", vec3(160, 96, 24), "");
    map_point(map, "light_environment", vec3(160, 96, 96),
              "_light=255 255 255 50|pitch=-60|mangle=30 -60 0");
    for (int i = 0; i < map->textures.count; i++) // the fewer the pixels, the more else is changed
        map->textures.at[i].width = map->textures.at[i].height = 16;
    const Bytes lights =
        bytes_of_text("// lamps\r\nred 255 128 64 900\r\n{fence\t40\nunused 1e2 .5 3\n");
    return map_save(map, name) && !file_write(text_print(arena, "%s.rad", name), lights);
}
