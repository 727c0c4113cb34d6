#include "tests/vis/fixtures.h"

#include "common/base/bitset.h"

#include <stdlib.h>
#include <string.h>

// Well over the width of a graze, which vis may count as blocked.
#define CLEARANCE 0.1

MapMaker *serpent(GameId game) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(0, 0, 0, 1024, 416, 128), "white");
    map_box(map, box_of(0, 128, 0, 960, 144, 128), "white");
    map_box(map, box_of(64, 272, 0, 1024, 288, 128), "white");
    map_entity(map, "func_detail", game == GAME_HALFLIFE ? "zhlt_detaillevel=1" : "");
    map_box(map, box_of(400, 16, 0, 416, 32, 128), "white");
    map_point(map, "info_player_start", vec3(200, 64, 48), "");
    return map;
}

MapMaker *long_corridor(void) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(0, 0, 0, 1280, 128, 128), "white");
    for (int x = 256; x < 1280; x += 256)
        map_box(map, box_of(x, 0, 0, x + 8, 128, 128), "hint skip");
    map_point(map, "info_player_start", FIRST_START, "");
    return map;
}

MapMaker *pool(GameId game) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(-112, -112, 0, 112, 112, 256), "white");
    map_box(map, box_of(-112, -112, 0, 112, 112, 64), game == GAME_QUAKE ? "*water" : "!water");
    map_point(map, "info_player_start", ABOVE_POOL, "");
    return map;
}

MapMaker *grid_of_rooms(GameId game, uint64_t seed) {
    MapMaker *map = map_new(test_arena(), game);
    Random random = {seed};
    map_room(map, box_of(0, 0, 0, 1024, 1024, 128), "white");
    for (int at = 256; at < 1024; at += 256)
        for (int from = 0; from < 1024; from += 256)
            for (int axis = 0; axis < 2; axis++) {
                const int door = from + 24 + random_below(&random, 160);
                const int ends[] = {from, door, door + 64, from + 256};
                for (int i = 0; i < 4; i += 2)
                    map_box(map,
                            axis ? box_of(at, ends[i], 0, at + 16, ends[i + 1], 128)
                                 : box_of(ends[i], at, 0, ends[i + 1], at + 16, 128),
                            "white");
            }
    map_point(map, "info_player_start", vec3(128, 128, 48), "");
    return map;
}

MapMaker *cluttered_hall(GameId game, uint64_t seed, int boxes) {
    MapMaker *map = map_new(test_arena(), game);
    Random random = {seed};
    map_room(map, box_of(-640, -512, 0, 512, 512, 192), "white");
    for (int i = 0; i < boxes; i++) {
        const double x = random_between(&random, -400, 500), y = random_between(&random, -500, 500);
        const double yaw = i % 2 ? random_between(&random, 0, 90) : 0;
        Plane sides[6] = {{vec3(0, 0, -1), 8}, {vec3(0, 0, 1), random_between(&random, 100, 400)}};
        for (int side = 0; side < 4; side++) {
            const Vec3 normal = vec3_of_angles(yaw + 90 * side, 0);
            const double reach =
                random_between(&random, 4, side % 2 ? 24 : 120) * (boxes > 100 ? 0.2 : 1);
            sides[2 + side] = (Plane){normal, vec3_dot(normal, vec3(x, y, 0)) + reach};
        }
        if (i % 3)
            map_world(map);
        else
            map_entity(map, "func_detail", game == GAME_HALFLIFE ? "zhlt_detaillevel=1" : "");
        map_brush(map, sides, 6, "white");
    }
    map_point(map, "info_player_start", vec3(-590, 0, 48), "");
    return map;
}

Bsp load_bsp(const char *path) {
    return load_compiled(path).bsp;
}

void save_bsp(const char *path, const Bsp *bsp) {
    spit(path, bsp_write(test_arena(), bsp));
}

static uint64_t *all_rows(const Bsp *bsp, int *words) {
    const int leaves = bsp->models.at[0].visleafs;
    *words = bitset_words(leaves);
    uint64_t *rows = NEW(test_arena(), uint64_t, leaves * *words);
    for (int leaf = 0; leaf < leaves; leaf++)
        bsp_leaf_pvs(bsp, leaf + 1, &rows[leaf * *words]);
    return rows;
}

int pvs_size(const Bsp *bsp) {
    int words;
    const uint64_t *rows = all_rows(bsp, &words);
    return bitset_count(rows, words * bsp->models.at[0].visleafs);
}

bool pvs_covers(const Bsp *outer, const Bsp *inner) {
    int words;
    const uint64_t *more = all_rows(outer, &words), *fewer = all_rows(inner, &words);
    for (int i = 0; i < words * outer->models.at[0].visleafs; i++)
        if (fewer[i] & ~more[i])
            return false;
    return true;
}

typedef struct {
    const Bsp *bsp;
    Vec3 from, way;
} Line;

// How far along the line, from `near` to `far`, it first comes within CLEARANCE of solid.
static double first_graze(const Line *line, int child, double near, double far) {
    if (child < 0)
        return contents_are_opaque(line->bsp->leaves.at[-1 - child].contents) ? near : INFINITY;
    const BspNode *node = &line->bsp->nodes.at[child];
    const Plane plane = bsp_plane(line->bsp, node->plane);
    double first = INFINITY;
    for (int side = 0; side < 2; side++) {
        const double sign = side ? -1 : 1, rate = sign * vec3_dot(plane.normal, line->way);
        const double crossing = -(sign * plane_distance(plane, line->from) + CLEARANCE) / rate;
        const double low = rate > 0 ? max_double(near, crossing) : near;
        const double high = min_double(first, rate > 0 ? far : min_double(far, crossing));
        if (low < high)
            first = min_double(first, first_graze(line, node->children[side], low, high));
    }
    return first;
}

// Every leaf is as likely as any other, however small.
static Vec3 random_point(const Bsp *bsp, Random *random) {
    const BspLeaf *leaf = &bsp->leaves.at[1 + random_below(random, bsp->models.at[0].visleafs)];
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.v[axis] = random_between(random, leaf->mins.v[axis], leaf->maxs.v[axis]);
    return point;
}

int check_clear_lines(const Bsp *bsp, int lines) {
    int words;
    const uint64_t *rows = all_rows(bsp, &words);
    const int size = words * bsp->models.at[0].visleafs;
    uint64_t *joined = NEW(test_arena(), uint64_t, size);
    Random random = {7};
    for (int i = 0; i < lines; i++) {
        const Vec3 from = random_point(bsp, &random), to = random_point(bsp, &random);
        const Line line = {bsp, from, vec3_sub(to, from)};
        const double clear = min_double(first_graze(&line, bsp->models.at[0].heads[0], 0, 1), 1);
        const Vec3 end = vec3_step(from, line.way, clear);
        const int ends[2] = {bsp_leaf_at(bsp, 0, from) - 1, bsp_leaf_at(bsp, 0, end) - 1};
        for (int way = 0; way < 2 && clear > 0; way++) {
            if (!bitset_has(&rows[ends[way] * words], ends[!way]))
                FAIL("the PVS parts " VEC3_FORMAT " from " VEC3_FORMAT, VEC3_PARTS(from),
                     VEC3_PARTS(end));
            bitset_add(&joined[ends[way] * words], ends[!way]);
        }
    }
    return bitset_count(joined, size);
}

double json_find(const char *path, const char *keys) {
    const char *at = slurp_text(path);
    const Strings names = text_split(test_arena(), keys, " ");
    for (int i = 0; i < names.count; i++) {
        CHECK((at = strstr(at, text_print(test_arena(), "\"%s\":", names.at[i]))));
        at = strchr(at, ':') + 1;
    }
    return strtod(at, NULL);
}

uint32_t engine_crc(const char *path, int skipped_slot) {
    const Bytes file = slurp(path);
    uint32_t crc = 0xffffffff;
    for (int slot = 0; slot < 15; slot++) {
        const uint8_t *lump = file.data + load_u32(file.data + 4 + 8 * slot);
        const uint32_t size = slot == skipped_slot ? 0 : load_u32(file.data + 8 + 8 * slot);
        for (uint32_t i = 0; i < 8 * size; i++)
            crc = crc >> 1 ^ ((crc ^ (uint32_t)lump[i / 8] >> i % 8) & 1 ? 0xedb88320 : 0);
    }
    return crc;
}
