// -tighten: what it gains, and all that it must leave as it was.
#include "vis/tighten/tighten.h"

#include "common/sys/file.h"
#include "tests/vis/fixtures.h"

#include <stdlib.h>
#include <string.h>

// Standing places in grid_of_rooms, off the grid that vis samples.
enum { PLACES_A_SIDE = 20, PLACES = PLACES_A_SIDE * PLACES_A_SIDE };

static Vec3 place_at(int index, double z) {
    const int column = index % PLACES_A_SIDE, row = index / PLACES_A_SIDE;
    return vec3(27.3 + 51 * column, 28.1 + 51 * row, z);
}

static int visleafs(const Bsp *bsp) {
    return bsp->models.at[0].visleafs;
}

static const uint64_t *row_of(const Bsp *bsp, int leaf) {
    uint64_t *row = NEW(test_arena(), uint64_t, bitset_words(visleafs(bsp)));
    bsp_leaf_pvs(bsp, leaf, row);
    return row;
}

static uint64_t *faces_drawn(const Bsp *bsp, Vec3 eye) {
    uint64_t *faces = NEW(test_arena(), uint64_t, bitset_words(bsp->faces.count));
    const uint64_t *row = row_of(bsp, bsp_leaf_at(bsp, 0, eye));
    BITSET_EACH(seen, row, bitset_words(visleafs(bsp))) {
        const BspLeaf *leaf = &bsp->leaves.at[seen + 1];
        for (int i = 0; i < leaf->mark_count; i++)
            bitset_add(faces, bsp->marks.at[leaf->first_mark + i]);
    }
    return faces;
}

// After over before. No place may draw a face that it did not.
static double faces_ratio(const Bsp *before, const Bsp *after) {
    const int words = bitset_words(before->faces.count);
    double sums[2] = {0, 0};
    for (int i = 0; i < PLACES; i++) {
        if (!bsp_leaf_at(before, 0, place_at(i, 56)))
            continue;
        const uint64_t *old = faces_drawn(before, place_at(i, 56));
        const uint64_t *now = faces_drawn(after, place_at(i, 56));
        for (int word = 0; word < words; word++)
            CHECK(!(now[word] & ~old[word]));
        sums[0] += bitset_count(old, words);
        sums[1] += bitset_count(now, words);
    }
    return sums[1] / sums[0];
}

// Compiles m.bsp, and tightens a lone copy of it, x.bsp, into t.bsp.
static const char *tighten_copy(MapMaker *map, const char *flags, Bsp *before, Bsp *after) {
    *before = compile(map, (Flags){.vis = ""}).bsp;
    const char *output = SUCCEEDS("cp m.bsp x.bsp && vis -tighten %s -o t.bsp x", flags);
    *after = load_bsp("t.bsp");
    return output;
}

TEST(tightening_draws_less_hides_no_clear_line_and_changes_only_the_tree) {
    static const Lump kept[] = {LUMP_ENTITIES,  LUMP_TEXTURES, LUMP_VERTICES,
                                LUMP_TEXINFO,   LUMP_FACES,    LUMP_LIGHTING,
                                LUMP_CLIPNODES, LUMP_EDGES,    LUMP_SURFEDGES};
    for (GameId game = 0; game < GAME_COUNT; game++) {
        Bsp before, after;
        tighten_copy(grid_of_rooms(game, 3), "-addleaves 80", &before, &after);
        CHECK(faces_ratio(&before, &after) < 0.8);
        CHECK(check_clear_lines(&after, 5000) > 500);
        for (int i = 0; i < COUNT_OF(kept); i++)
            CHECK(bytes_equal(bsp_write_lump(test_arena(), &before, kept[i]),
                              bsp_write_lump(test_arena(), &after, kept[i])));
        for (int i = 0; i < PLACES; i++) {
            const BspLeaf *old = &before.leaves.at[bsp_leaf_at(&before, 0, place_at(i, 9))];
            const BspLeaf *now = &after.leaves.at[bsp_leaf_at(&after, 0, place_at(i, 9))];
            CHECK(old->contents == now->contents && !memcmp(old->ambient, now->ambient, 4));
        }
    }
}

TEST(addleaves_sets_the_budget_and_any_threads_or_simd_give_the_same_bytes) {
    const Bsp before = compile(cluttered_hall(GAME_QUAKE, 2, 5), (Flags){.vis = ""}).bsp;
    CHECK_HOLDS(SUCCEEDS("vis m -addleaves 37 -threads 1 -o a.bsp -json a.json"),
                "37 leaves added");
    CHECK_HOLDS(slurp_text("a.json"), "\"leaves_added\": {\"used\": 37");
    const Bsp after = load_bsp("a.bsp");
    CHECK_EQUAL(visleafs(&after), visleafs(&before) + 37);
    CHECK_EQUAL(after.nodes.count, before.nodes.count + 37);
    SUCCEEDS("vis m -addleaves 37 -threads 5 -simd off -o b.bsp && cmp a.bsp b.bsp");
    CHECK_HOLDS(SUCCEEDS("vis m -addleaves 0 -o c.bsp"), "\n0 leaves added");
    CHECK_HOLDS(FAILS("vis m -hearingloss 1"), "add -tighten");
}

TEST(a_compile_can_tighten_before_or_after_rad) {
    MapMaker *map = serpent(GAME_QUAKE);
    map_point(map, "light", vec3(128, 64, 100), "light=400|delay=x");
    compile(map, (Flags){0});
    SUCCEEDS("for f in bsp prt src; do cp m.$f n.$f; done; vis -addleaves 8 -o other.bsp m");
    CHECK(file_exists("m.prt"));
    // Only the side file knows the line of the malformed key.
    CHECK_HOLDS(SUCCEEDS("vis -addleaves 8 m && rad m"), "m.map:");
    CHECK(!file_exists("m.prt"));
    SUCCEEDS("rad n && vis -addleaves 8 n");
    const Bsp first = load_bsp("m.bsp"), last = load_bsp("n.bsp");
    CHECK(first.lighting.size && bytes_equal(first.lighting, last.lighting));
    CHECK(bytes_equal(first.visibility, last.visibility));
}

TEST(keepcrc_serves_split_leaves_and_quakeworld_is_warned) {
    Bsp before, after;
    CHECK_HOLDS(tighten_copy(serpent(GAME_HALFLIFE), "-addleaves 5 -keepcrc", &before, &after),
                "draw as many faces as before");
    CHECK_EQUAL(visleafs(&after), visleafs(&before) + 5);
    CHECK_EQUAL(engine_crc("t.bsp", 0), engine_crc("m.bsp", 0));
    CHECK_HOLDS(SUCCEEDS("vis -addleaves 1 x"), "CRC has changed");
    CHECK_HOLDS(tighten_copy(serpent(GAME_QUAKE), "-addleaves 2", &before, &after),
                "for QuakeWorld, give the map a new name");
}

// For each place, the leaves that a sound made there is sent to.
static const uint64_t **audible_leaves(const Bsp *bsp) {
    const int words = bitset_words(visleafs(bsp));
    const uint64_t **audible = NEW(test_arena(), const uint64_t *, PLACES);
    const uint64_t **rows = NEW(test_arena(), const uint64_t *, visleafs(bsp) + 1);
    for (int leaf = 0; leaf <= visleafs(bsp); leaf++)
        rows[leaf] = row_of(bsp, leaf);
    for (int i = 0; i < PLACES; i++) {
        uint64_t *heard = NEW(test_arena(), uint64_t, words);
        BITSET_EACH(relay, rows[bsp_leaf_at(bsp, 0, place_at(i, 25))], words)
            bitset_unite(heard, rows[relay + 1], words);
        audible[i] = heard;
    }
    return audible;
}

static double hearing_lost(const Bsp *before, const Bsp *after) {
    const uint64_t **old = audible_leaves(before), **now = audible_leaves(after);
    double heard = 0, lost = 0;
    for (int to = 0; to < PLACES; to++) {
        const Vec3 listener = place_at(to, 25);
        if (bsp_contents_at(before, 0, 1, listener) == CONTENTS_SOLID)
            continue;
        const int leaves[2] = {bsp_leaf_at(before, 0, listener), bsp_leaf_at(after, 0, listener)};
        for (int from = 0; from < PLACES; from++)
            if (bitset_has(old[from], leaves[0] - 1) &&
                bsp_contents_at(before, 0, 1, place_at(from, 25)) != CONTENTS_SOLID) {
                heard++;
                lost += !bitset_has(now[from], leaves[1] - 1);
            }
    }
    return lost / heard;
}

TEST(hearing_is_kept_and_a_later_vis_keeps_it_with_the_gain) {
    Bsp before, after;
    CHECK_HOLDS(tighten_copy(grid_of_rooms(GAME_QUAKE, 3), "-addleaves 120", &before, &after),
                "hearing lost: 0.");
    CHECK(hearing_lost(&before, &after) < 0.01);

    SUCCEEDS("vis -full t -o later.bsp");
    const Bsp later = load_bsp("later.bsp");
    CHECK(pvs_covers(&after, &later) && hearing_lost(&before, &later) < 0.01);

    const char *output = SUCCEEDS("vis -addleaves 120 -hearingloss 100 x");
    const Bsp careless = load_bsp("x.bsp");
    const double lost = hearing_lost(&before, &careless);
    CHECK(lost > 0.02);
    CHECK_NEAR(strtod(strstr(output, "hearing lost: ") + 14, NULL), 100 * lost, 1.5);
}

// In a corridor of five leaves, of which only the second sees the last.
static bool is_sent_early_from(double x) {
    const Bsp bsp = compile(long_corridor(), (Flags){0}).bsp;
    Vec3 origins[] = {vec3(x, 64, 37), vec3(1200, 64, 37)};
    const Haunts haunts = {game_of_id(GAME_HALFLIFE), origins, 2};
    const int count = visleafs(&bsp), target = bsp_leaf_at(&bsp, 0, origins[1]) - 1;
    const BitMatrix old = matrix_new(test_arena(), count, count);
    const BitMatrix rows = matrix_new(test_arena(), count, count);
    for (int leaf = 0; leaf < count; leaf++)
        bitset_add(matrix_row(old, leaf), target);
    bitset_add(matrix_row(rows, bsp_leaf_at(&bsp, 0, vec3(300, 64, 64)) - 1), target);
    Worker *worker = pool_start(test_arena(), 1);
    restore_corners(worker, &bsp, &haunts, old, rows);
    pool_stop(worker);
    return bitset_has(matrix_row(rows, bsp_leaf_at(&bsp, 0, origins[0]) - 1), target);
}

TEST(a_player_who_is_one_stride_from_sight_is_sent) {
    CHECK(is_sent_early_from(240));
    CHECK(!is_sent_early_from(200));
}

// As a step of the compile, which is quicker. `before` has no PVS.
static void add_leaves(MapMaker *map, int count, Bsp *before, Bsp *after) {
    *before = compile(map, (Flags){0}).bsp;
    SUCCEEDS("vis -addleaves %d -hearingloss 100 m", count);
    *after = load_bsp("m.bsp");
}

static int links_of(const Bsp *bsp, Box box) {
    const Ints leaves = bsp_leaves_in_box(test_arena(), bsp, box);
    return leaves.count;
}

// Whether a box that goes from one offset to another is anywhere pushed past the limit, or further.
static bool is_pushed(const Bsp *before, const Bsp *after, Box box, Vec3 from, Vec3 to, int limit) {
    for (int step = 0; step <= 100; step++) {
        const Box placed = box_moved(box_padded(box, 1), vec3_lerp(from, to, step / 100.0));
        if (links_of(after, placed) > max_int(links_of(before, placed), limit))
            return true;
    }
    return false;
}

// The door starts above the rooms, and the same map without it shows the need for the guard.
TEST(a_door_is_not_pushed_past_the_leaf_limit_along_its_travel) {
    const Box slab = box_of(280, 280, 16, 740, 500, 100);
    for (int has_door = 0; has_door < 2; has_door++) {
        MapMaker *map = grid_of_rooms(GAME_QUAKE, 3);
        if (has_door) {
            map_entity(map, "func_door", "angle=-2|lip=-200");
            map_box(map, box_moved(slab, vec3(0, 0, 284)), "white");
        }
        Bsp before, after;
        add_leaves(map, 90, &before, &after);
        CHECK_EQUAL(visleafs(&after), visleafs(&before) + 90);
        CHECK_EQUAL(is_pushed(&before, &after, slab, vec3(0, 0, 200), vec3(0, 0, 0), 16),
                    !has_door);
    }
}

// Each mover's travel ends where the slab is.
TEST(the_guard_follows_each_kind_of_mover_to_its_end) {
    const Box slab = box_of(280, 280, 16, 740, 500, 100);
    const struct {
        GameId game;
        const char *classname, *keys;
        Vec3 start; // from the slab's place
    } movers[] = {
        {GAME_QUAKE, "func_wall", "", {{0, 0, 0}}},
        {GAME_QUAKE, "func_door", "angle=-2|lip=-200", {{0, 0, 284}}},
        {GAME_QUAKE, "func_door", "angle=90|lip=-400", {{0, -620, 0}}},
        {GAME_QUAKE, "func_door_secret", "spawnflags=4|t_width=200|t_length=900", {{-900, 0, 200}}},
        {GAME_QUAKE, "func_plat", "height=300", {{0, 0, 300}}},
        {GAME_QUAKE, "func_train", "target=a", {{0, 0, 300}}},
        {GAME_HALFLIFE, "func_train", "target=a", {{0, 0, 300}}},
    };
    for (int i = 0; i < COUNT_OF(movers); i++) {
        MapMaker *map = standard_room(movers[i].game, "white");
        map_room(map, box_padded(slab, 64), "white"); // for the train's stop
        map_entity(map, movers[i].classname, movers[i].keys);
        map_box(map, box_moved(slab, movers[i].start), "white");
        const Vec3 stop = movers[i].game == GAME_QUAKE ? slab.mins : box_centre(slab);
        map_point(map, "path_corner", vec3(0, 0, 50), "targetname=a|target=b");
        map_point(map, "path_corner", stop, "targetname=b|target=a");
        const Compiled built = compile(map, (Flags){0});
        const CompiledMap compiled = {
            .bsp = built.bsp, .entities = built.entities, .target = {map->game}};
        const LinkedEntities found = find_linked_entities(test_arena(), &compiled);
        bool arrives = false;
        for (int k = 0; k < found.travellers.count; k++) {
            const Traveller *traveller = &found.travellers.at[k];
            const Box end = box_moved(traveller->box, traveller->to);
            arrives |=
                points_within(end.mins, slab.mins, 4) && points_within(end.maxs, slab.maxs, 4);
        }
        if (!arrives)
            FAIL("%s with %s is not followed to its end", movers[i].classname, movers[i].keys);
    }
}

TEST(a_rotating_door_is_guarded_by_the_cube_that_it_is_linked_by) {
    MapMaker *map = grid_of_rooms(GAME_HALFLIFE, 3);
    map_entity(map, "func_door_rotating", "");
    map_box(map, box_of(400, 400, 16, 640, 404, 100), "white");
    map_box(map, box_of(396, 396, 56, 404, 404, 64), "origin");
    Bsp before, after;
    add_leaves(map, 150, &before, &after);
    const Vec3 pivot = vec3(400, 400, 60);
    CHECK(!is_pushed(&before, &after, box_padded((Box){0}, 240), pivot, pivot, 48));
    CHECK(is_pushed(&before, &after, box_padded((Box){0}, 400), pivot, pivot, 48));
}

// Only in a map that has one is a monster's larger box guarded, and without one it needs to be.
TEST(no_player_or_monster_is_pushed_past_the_leaf_limit) {
    const Game *game = game_of_id(GAME_QUAKE);
    for (int has_monster = 0; has_monster < 2; has_monster++) {
        MapMaker *map = cluttered_hall(GAME_QUAKE, 4, 16);
        if (has_monster)
            map_point(map, "monster_shambler", vec3(-590, 100, 32), "");
        Bsp before, after;
        add_leaves(map, 200, &before, &after);
        int pushed[3] = {0};
        for (int x = -640; x < 512; x += 11)
            for (int y = -512; y < 512; y += 11)
                for (int hull = 1; hull <= 2; hull++) {
                    const Box box = box_moved(box_padded(game->hulls[hull], 1), vec3(x, y, 25));
                    const int links = links_of(&after, box);
                    pushed[hull] +=
                        links > 16 && links > links_of(&before, box) &&
                        bsp_contents_at(&before, 0, hull, vec3(x, y, 25)) != CONTENTS_SOLID;
                }
        CHECK_EQUAL(pushed[1], 0);
        CHECK_EQUAL(pushed[2] == 0, has_monster);
    }
}

TEST(static_entities_stay_within_the_pool_of_fragments) {
    MapMaker *map = grid_of_rooms(GAME_QUAKE, 3);
    for (int i = 0; i < PLACES; i++)
        if (i % 5 && i / PLACES_A_SIDE % 5)
            map_point(map, "light_torch_small_walltorch", place_at(i, 48), "");
    Bsp before, after;
    add_leaves(map, 250, &before, &after);
    int fragments = 0;
    for (int i = 0; i < PLACES; i++)
        if (i % 5 && i / PLACES_A_SIDE % 5)
            fragments += links_of(&after, box_padded((Box){place_at(i, 48), place_at(i, 48)}, 16));
    CHECK(fragments > 480 && fragments <= 512);
}

TEST(the_engines_limits_end_the_cuts) {
    const Bsp whole = compile(grid_of_rooms(GAME_HALFLIFE, 3), (Flags){.vis = ""}).bsp;
    Bsp bsp = whole;
    bsp.planes.at = NEW(test_arena(), BspPlane, 32757);
    for (bsp.planes.count = 0; bsp.planes.count < 32757; bsp.planes.count++)
        bsp.planes.at[bsp.planes.count] = whole.planes.at[bsp.planes.count % whole.planes.count];
    save_bsp("planes.bsp", &bsp);
    CHECK_HOLDS(SUCCEEDS("vis -addleaves 15 planes -o a.bsp"), "no room for more planes");
    CHECK_EQUAL(load_bsp("a.bsp").leaves.count, whole.leaves.count + 10);
    CHECK_HOLDS(SUCCEEDS("vis -addleaves 15 planes -limits xash3d"), "15 leaves added");

    // The last leaf is no part of the world.
    bsp = whole;
    ARRAY_NEW(test_arena(), &bsp.marks, 32760);
    memcpy(bsp.marks.at, whole.marks.at, sizeof(int) * (size_t)whole.marks.count);
    ARRAY_PUSH(test_arena(), &bsp.leaves,
               (BspLeaf){CONTENTS_EMPTY, -1, .first_mark = whole.marks.count,
                         .mark_count = 32760 - whole.marks.count});
    save_bsp("marks.bsp", &bsp);
    CHECK_HOLDS(SUCCEEDS("vis -addleaves 15 marks"), "no room for more marksurfaces");
    CHECK(load_bsp("marks.bsp").marks.count <= 32767);
}

TEST(what_the_map_forces_into_sight_or_out_of_it_stays_so) {
    MapMaker *map = grid_of_rooms(GAME_HALFLIFE, 3);
    map_box(map, box_of(784, 784, 0, 1024, 1024, 20), "!water");
    map_point(map, "info_overview_point", vec3(30, 30, 64), "");
    map_point(map, "info_portal", vec3(900, 100, 64), "target=far");
    map_point(map, "info_leaf", vec3(100, 900, 64), "targetname=far");
    Bsp before, after;
    tighten_copy(map, "-addleaves 40", &before, &after);
    CHECK(pvs_holds(&after, vec3(30, 30, 64), vec3(1000, 1000, 64)));
    CHECK(pvs_holds(&after, vec3(900, 100, 64), vec3(100, 900, 64)));
    CHECK(!pvs_holds(&after, vec3(900, 900, 64), vec3(900, 900, 10)));
}

TEST(detail_blocks_sight_unless_its_texture_has_holes) {
    for (int masked = 0; masked < 2; masked++) {
        MapMaker *map = standard_room(GAME_QUAKE, "white");
        map_entity(map, "func_detail", "");
        map_box(map, box_of(-8, -112, 0, 8, 112, 192), masked ? "{grate" : "white");
        map_point(map, "info_player_deathmatch", vec3(60, 0, 40), "");
        map_point(map, "info_player_deathmatch", vec3(-60, 0, 40), "");
        compile(map, (Flags){.vis = "-tighten -hearingloss 100"});
        const Bsp bsp = load_bsp("m.bsp");
        CHECK_EQUAL(pvs_holds(&bsp, vec3(60, 0, 60), vec3(-60, 0, 60)), masked);
    }
}

TEST(a_leaky_map_and_one_with_no_floor_stay_sound) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_box(map, box_of(-256, -256, -16, 256, 256, 0), "white");
    map_box(map, box_of(-8, -200, 0, 8, 200, 128), "white");
    map_point(map, "info_player_start", vec3(100, 0, 40), "");
    const Bsp leaky = compile(map, (Flags){.bsp = "-allowleaks", .vis = "-addleaves 20"}).bsp;
    check_clear_lines(&leaky, 2000);

    map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(0, 0, 0, 256, 256, 128), "sky");
    map_point(map, "info_player_start", vec3(100, 100, 40), "");
    CHECK_HOLDS(compile(map, (Flags){.vis = "-tighten"}).output, "0 leaves added");
}
