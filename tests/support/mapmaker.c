#include "tests/support/mapmaker.h"

#include "common/format/wad.h"
#include "common/sys/file.h"

#include <string.h>

enum { TEXTURE_SIDE = 64, WHITE = 254, GREY = 8, RED = 251, CLEAR = 255 }; // indices as in Quake

MapMaker *map_new(Arena *arena, GameId game) {
    MapMaker *map = NEW(arena, MapMaker, 1);
    map->game = game_of_id(game);
    map->arena = map->world_keys.arena = map->world_brushes.arena = map->entities.arena = arena;
    return map;
}

static void write_keys(Buffer *out, const char *keys) {
    const Strings pairs = text_split(out->arena, keys, "|");
    for (int i = 0; i < pairs.count; i++) {
        const int length = (int)strcspn(pairs.at[i], "=");
        buffer_print(out, "\"%.*s\" \"%s\"\n", length, pairs.at[i],
                     pairs.at[i] + length + (pairs.at[i][length] != 0));
    }
}

void map_world_keys(MapMaker *map, const char *keys) {
    write_keys(&map->world_keys, keys);
}

void map_world(MapMaker *map) {
    if (map->in_entity)
        buffer_print(&map->entities, "}\n");
    map->in_entity = false;
}

void map_entity(MapMaker *map, const char *classname, const char *keys) {
    map_world(map);
    buffer_print(&map->entities, "{\n\"classname\" \"%s\"\n", classname);
    write_keys(&map->entities, keys);
    map->in_entity = true;
}

void map_point(MapMaker *map, const char *classname, Vec3 origin, const char *keys) {
    map_entity(map, classname,
               text_print(map->arena, "origin=%.9g %.9g %.9g|%s", VEC3_PARTS(origin), keys));
    map_world(map);
}

static Buffer *brushes_of(MapMaker *map) {
    return map->in_entity ? &map->entities : &map->world_brushes;
}

void map_text(MapMaker *map, const char *text) {
    buffer_print(brushes_of(map), "%s", text);
}

Miptex *map_texture(MapMaker *map, const char *name) {
    for (int i = 0; i < map->textures.count; i++)
        if (text_alike(map->textures.at[i].name, name))
            return &map->textures.at[i];

    Miptex texture = {.width = TEXTURE_SIDE, .height = TEXTURE_SIDE};
    memcpy(texture.name, name, (size_t)min_int((int)strlen(name), MIPTEX_NAME_SIZE - 1));
    const uint8_t colour = text_holds_alike(name, "grey")  ? GREY
                           : text_holds_alike(name, "red") ? RED
                                                           : WHITE;
    uint8_t *pixels = NEW(map->arena, uint8_t, TEXTURE_SIDE * TEXTURE_SIDE);
    for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++)
        pixels[i] = *name == '{' && i % TEXTURE_SIDE < TEXTURE_SIDE / 2 ? CLEAR : colour;
    texture.mips[0] = pixels;
    miptex_make_mips(map->arena, &texture);
    if (map->game->format->has_palettes) {
        uint8_t *palette = NEW(map->arena, uint8_t, 256 * 3);
        memset(palette + 3 * WHITE, 255, 3);
        memset(palette + 3 * GREY, 128, 3);
        palette[3 * RED] = palette[3 * CLEAR + 2] = 255;
        texture.palette = palette;
    }
    const int index = ARRAY_PUSH(map->arena, &map->textures, texture);
    return &map->textures.at[index];
}

static void write_side(MapMaker *map, Plane plane, const char *texture) {
    static const char *const axes[] = {"[ 0 1 0 0 ] [ 0 0 -1 0 ]", "[ 1 0 0 0 ] [ 0 0 -1 0 ]",
                                       "[ 1 0 0 0 ] [ 0 -1 0 0 ]"};
    Vec3 u, v;
    vec3_basis(plane.normal, &u, &v);
    const Vec3 foot = vec3_scale(plane.normal, plane.dist);
    const Vec3 points[] = {vec3_step(foot, u, 128), foot, vec3_step(foot, v, 128)};
    for (int i = 0; i < 3; i++)
        buffer_print(brushes_of(map), "( %.17g %.17g %.17g ) ", VEC3_PARTS(points[i]));
    const double scale = map->texture_scale != 0 ? map->texture_scale : 1;
    buffer_print(brushes_of(map), "%s %s 0 %g %g\n", texture, axes[vec3_major_axis(plane.normal)],
                 scale, scale);
    map_texture(map, texture);
}

void map_brush(MapMaker *map, const Plane *sides, int count, const char *textures) {
    const Strings names = text_split(map->arena, textures, " ");
    map_text(map, "{\n");
    for (int i = 0; i < count; i++)
        write_side(map, sides[i], names.at[min_int(i, names.count - 1)]);
    map_text(map, "}\n");
}

void map_box(MapMaker *map, Box box, const char *textures) {
    Plane sides[6];
    for (int side = 0; side < 6; side++)
        sides[side] = box_side(box, side);
    map_brush(map, sides, 6, textures);
}

void map_room(MapMaker *map, Box inside, const char *textures) {
    const Strings names = text_split(map->arena, textures, " ");
    for (int side = 0; side < 6; side++) {
        const int axis = side / 2;
        Box slab = inside;
        slab.mins.v[axis] = side % 2 ? inside.maxs.v[axis] : inside.mins.v[axis] - 16;
        slab.maxs.v[axis] = slab.mins.v[axis] + 16;
        map_box(map, slab, names.at[min_int(side, names.count - 1)]);
    }
}

bool map_save(MapMaker *map, const char *name) {
    map_world(map);
    const char *wad = text_print(map->arena, "%s.wad", name);
    const char *text = text_print(
        map->arena,
        "{\n\"classname\" \"worldspawn\"\n\"mapversion\" \"220\"\n\"wad\" \"%s\"\n%s%s}\n%s",
        path_name(wad), buffer_text(&map->world_keys), buffer_text(&map->world_brushes),
        buffer_text(&map->entities));
    return !file_write(text_print(map->arena, "%s.map", name), bytes_of_text(text)) &&
           !file_write(wad, wad_write(map->arena, map->game->wad_version, &map->textures));
}
