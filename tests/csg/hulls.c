// Brushes grown for collision.
#include "tests/csg/inspect.h"

#define ZERO vec3(0, 0, 0)

static void check_bounds(const Built *built, int model, int hull, Box wanted) {
    const CsgBrush *brush = brush_at(built, model, hull, ZERO);
    CHECK(brush);
    for (int axis = 0; axis < 3; axis++) {
        CHECK_NEAR(brush->bounds.mins.v[axis], wanted.mins.v[axis], 1e-6);
        CHECK_NEAR(brush->bounds.maxs.v[axis], wanted.maxs.v[axis], 1e-6);
    }
}

TEST(brushes_grow_by_the_mirrored_box) {
    Built built = build(cube_map(GAME_HALFLIFE, "a"), "");
    check_bounds(&built, 0, 1, box_of(-48, -48, -68, 48, 48, 68));
    check_bounds(&built, 0, 2, box_of(-64, -64, -64, 64, 64, 64));
    check_bounds(&built, 0, 3, box_of(-48, -48, -50, 48, 48, 50));
    built = build(cube_map(GAME_QUAKE, "a"), "");
    check_bounds(&built, 0, 1, box_of(-48, -48, -64, 48, 48, 56));
    check_bounds(&built, 0, 2, box_of(-64, -64, -96, 64, 64, 56));
    CHECK(!brush_at(&built, 0, 3, ZERO));
}

TEST(bevel_sides_stay) {
    Built built = build(cube_map(GAME_HALFLIFE, "bevel a a a a bevelhint"), "");
    check_bounds(&built, 0, 1, box_of(-32, -48, -68, 48, 48, 32));
    built = build(cube_map(GAME_HALFLIFE, "bevelbrush a"), "");
    check_bounds(&built, 0, 1, CUBE);
    built = build(cube_map(GAME_HALFLIFE, "clip clipbevel clip"), "");
    check_bounds(&built, 0, 1, box_of(-48, -48, -68, 32, 48, 68));
    built = build(cube_map(GAME_HALFLIFE, "clipbevelbrush clip"), "");
    check_bounds(&built, 0, 1, CUBE);
    built = build(cube_map(GAME_QUAKE, "bevel a"), "");
    check_bounds(&built, 0, 1, box_of(-32, -48, -64, 48, 48, 56));
}

TEST(hull_files) {
    spit_text("h.txt", "10 20 30\r\n2 2 2\r\n4 4 4");
    Built built = build(cube_map(GAME_HALFLIFE, "a"), "-hullfile h.txt");
    check_bounds(&built, 0, 1, box_of(-37, -42, -47, 37, 42, 47));
    CHECK_EQUAL(built.file.hull_boxes[3].maxs.x, 2);
    spit_text("h.txt",
              "( 0 0 0 ) ( 0 0 0 )\n( -1 -2 -3 ) ( 4 5 6 )\n(0 0 0) (1 1 1)\n(0 0 0) (1 1 1)\n");
    built = build_saved("-hullfile h.txt");
    check_bounds(&built, 0, 1, box_of(-33, -34, -35, 36, 37, 38));
    spit_text("h.txt", "1 1 1\n2 2\n");
    CHECK_HOLDS(FAILS("csg m -hullfile h.txt"), "h.txt:2: error");
    CHECK_HOLDS(FAILS("csg m -hullfile none.txt"), "none.txt, which -hullfile needs");
}

static void add_octahedron(MapMaker *map, Vec3 centre, double radius, const char *textures) {
    Plane sides[8];
    for (int i = 0; i < 8; i++) {
        sides[i].normal = vec3_unit(vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
        sides[i].dist = vec3_dot(sides[i].normal, centre) + radius / sqrt(3);
    }
    map_brush(map, sides, 8, textures);
}

TEST(clip_types) {
    static const struct {
        const char *name;
        double floor, wall; // how far the slopes (0, 0.6, 0.8) and (0, 0.8, 0.6) move out
        int sides;          // of an octahedron
    } cases[] = {
        {"simple", 38.4, 34.4, 26},    {"precise", 28.8, 34.4, 25}, {"smallest", 38.4, 34.4, 14},
        {"normalized", 28.8, 23.2, 0}, {"legacy", 28.8, 23.2, 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Vec3 floor = vec3(0, 0.6, 0.8), wall = vec3(0, -0.8, 0.6);
        const Plane sides[] = {
            {floor, 100}, {wall, 100}, {vec3(0, 0, -1), 100}, {EAST, 100}, {vec3(-1, 0, 0), 100}};
        MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
        map_brush(map, sides, COUNT_OF(sides), "a");
        map_entity(map, "func_wall", "");
        add_octahedron(map, ZERO, 64, "a");
        const Built built = build(map, text_print(test_arena(), "-ClipType %s", cases[i].name));
        CHECK_NEAR(solid_reach(&built, 0, 1, ZERO, floor), 100 + cases[i].floor, 1e-4);
        CHECK_NEAR(solid_reach(&built, 0, 1, ZERO, wall), 100 + cases[i].wall, 1e-4);
        int bevels = 0;
        const Ints planes = brush_at(&built, 1, 1, ZERO)->sides;
        for (int k = 0; k < planes.count; k++)
            bevels += fabs(vec3_greatest(vec3_abs(built.file.planes.at[planes.at[k]].normal)) -
                           sqrt(0.5)) < 1e-6;
        if (cases[i].sides)
            CHECK_EQUAL(planes.count, cases[i].sides);
        else
            CHECK_EQUAL(bevels > 0, text_equal(cases[i].name, "normalized"));
    }
}

// Whether the brush of hull 0, with the mover's planes about a point added to its own, has a face.
static bool touches(const Built *built, const Plane *mover, int count, Vec3 point) {
    const Ints sides = built->file.models.at[0].hulls[0].brushes.at[0].sides;
    const int total = sides.count + count;
    Plane *planes = NEW(test_arena(), Plane, total);
    for (int i = 0; i < total; i++) {
        planes[i] = i < count ? mover[i] : built->file.planes.at[sides.at[i - count]];
        planes[i].dist += i < count ? vec3_dot(planes[i].normal, point) : 0;
    }
    for (int i = 0; i < total; i++) {
        Winding winding = winding_of_plane(test_arena(), planes[i], 1024);
        for (int k = 0; k < total && winding.count; k++)
            winding = k == i ? winding : winding_behind(test_arena(), winding, planes[k], 1e-9);
        if (winding.count)
            return true;
    }
    return false;
}

static Vec3 random_direction(Random *random) {
    return vec3_of_angles(random_between(random, 0, 360), random_between(random, -90, 90));
}

static int random_solid(Random *random, Plane *sides, double size) {
    const double turn = random_between(random, 0, 90);
    int count = 0;
    for (; count < 6; count++)
        sides[count] = (Plane){vec3_of_angles(turn + 120 * count, count < 3 ? 35 : -50), size};
    for (; count < 8; count++)
        sides[count] = (Plane){random_direction(random), size * random_between(random, 0.3, 1)};
    return count;
}

// Just inside the hull's surface the mover overlaps the brush, and just outside it does not.
static void check_surface(const Built *built, Random *random, const Plane *mover, int count) {
    for (int i = 0; i < 40; i++) {
        const Vec3 direction = random_direction(random);
        const double reach = solid_reach(built, 0, 1, ZERO, direction);
        CHECK(touches(built, mover, count, vec3_scale(direction, reach - 0.05)));
        CHECK(!touches(built, mover, count, vec3_scale(direction, reach + 0.05)));
    }
}

TEST(a_hull_is_where_the_box_would_touch) {
    const Plane mover[] = {
        {EAST, 16}, {vec3(-1, 0, 0), 16}, {vec3(0, 1, 0), 16}, {vec3(0, -1, 0), 16},
        {UP, 32},   {vec3(0, 0, -1), 24}};
    for (int seed = 0; seed < 8; seed++) {
        Random random = {seed};
        Plane sides[8];
        MapMaker *map = map_new(test_arena(), GAME_QUAKE);
        map_brush(map, sides, random_solid(&random, sides, 20), "a");
        const Built built = build(map, "");
        check_surface(&built, &random, mover, COUNT_OF(mover));
    }
}

TEST(a_hull_is_where_the_shape_would_touch) {
    for (int seed = 0; seed < 8; seed++) {
        Random random = {seed};
        Plane sides[8], mover[8];
        MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
        map_brush(map, sides, random_solid(&random, sides, 30), "a");
        map_entity(map, "info_hullshape", "defaulthulls=2");
        const int count = random_solid(&random, mover, 15);
        map_brush(map, mover, count, "a");
        map_box(map, CUBE, "origin");
        const Built built = build(map, "");
        CHECK_EQUAL(built.file.entities.count, 1);
        check_surface(&built, &random, mover, count);
    }
}

TEST(hull_shapes_are_chosen_by_name) {
    MapMaker *map = cube_map(GAME_HALFLIFE, "a");
    map_entity(map, "func_wall", "zhlt_hull1=gem|zhlt_hull2=nothing|zhlt_hull3=off");
    map_box(map, CUBE, "a");
    map_entity(map, "info_hullshape", "targetname=gem|defaulthulls=8");
    add_octahedron(map, vec3(500, 0, 0), 10, "a");
    map_box(map, box_moved(CUBE, vec3(500, 0, 0)), "origin");
    map_point(map, "info_hullshape", ZERO, "targetname=nothing");
    map_point(map, "info_hullshape", ZERO, "targetname=off|disabled=1");
    const Built built = build(map, "");
    check_bounds(&built, 0, 1, box_of(-48, -48, -68, 48, 48, 68));
    check_bounds(&built, 0, 3, box_padded(CUBE, 10));
    check_bounds(&built, 1, 1, box_padded(CUBE, 10));
    CHECK_NEAR(solid_reach(&built, 1, 1, ZERO, vec3(1, 1, 0)), 37 * sqrt(2), 1e-4);
    CHECK(!brush_at(&built, 1, 2, ZERO));
    check_bounds(&built, 1, 3, box_of(-48, -48, -50, 48, 48, 50));

    map_entity(map, "func_wall", "zhlt_hull1=lost");
    map_box(map, CUBE, "a");
    CHECK_HOLDS(refusal(map, ""), "zhlt_hull1 names \"lost\"");
}

TEST(entities_give_up_their_hulls) {
    static const struct {
        GameId game;
        unsigned hulls;
        const char *classname, *keys, *flags;
    } cases[] = {
        {GAME_HALFLIFE, 15, "func_illusionary", "", ""},
        {GAME_HALFLIFE, 1, "func_wall", "zhlt_noclip=1", ""},
        {GAME_HALFLIFE, 1, "func_illusionary", "", "-clipeconomy"},
        {GAME_HALFLIFE, 15, "func_illusionary", "skin=-16", "-clipeconomy"},
        {GAME_HALFLIFE, 1, "env_bubbles", "", "-clipeconomy"},
        {GAME_HALFLIFE, 15, "func_door", "", "-clipeconomy"},
        {GAME_HALFLIFE, 1, "func_door", "spawnflags=9", "-clipeconomy"},
        {GAME_HALFLIFE, 1, "func_water", "skin=-3", "-clipeconomy"},
        {GAME_HALFLIFE, 15, "func_train", "skin=-3", "-clipeconomy"},
        {GAME_HALFLIFE, 1, "func_conveyor", "spawnflags=2", "-clipeconomy"},
        {GAME_HALFLIFE, 1, "func_rot_button", "spawnflags=1", "-clipeconomy"},
        {GAME_HALFLIFE, 1, "func_rotating", "spawnflags=64", "-clipeconomy"},
        {GAME_QUAKE, 5, "func_wall", "_hulls=5", ""},
        {GAME_QUAKE, 2, "func_wall", "_hulls=2", ""},
        {GAME_QUAKE, 1, "func_wall", "", "-bspxonly"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = cube_map(cases[i].game, "a");
        map_entity(map, cases[i].classname, cases[i].keys);
        map_box(map, CUBE, "a");
        const Built built = build(map, cases[i].flags);
        for (int hull = 0; hull < MAX_HULLS; hull++)
            if (!brush_at(&built, 1, hull, ZERO) != !(cases[i].hulls & 1u << hull))
                FAIL("case %d is wrong in hull %d", i, hull);
    }
}

TEST(brush_list) {
    MapMaker *map = cube_map(GAME_QUAKE, "*lava");
    map_entity(map, "func_detail_illusionary", "");
    map_box(map, CUBE, "a");
    map_entity(map, "func_wall", "");
    add_octahedron(map, ZERO, 64, "clip");
    CHECK_EQUAL(build(map, "").file.bspx.count, 0);
    const Built built = build(map, "-bspx");
    CHECK_TEXT(built.file.bspx.at[0].name, "BRUSHLIST");
    Reader in = {built.file.bspx.at[0].data};
    static const int wanted[2][3] = {{0, -32, CONTENTS_LAVA},
                                     {20, -64, -8}}; // planes, mins, contents
    for (int model = 0; model < 2; model++) {
        CHECK_EQUAL(read_i32(&in), 1);
        CHECK_EQUAL(read_i32(&in), model);
        CHECK_EQUAL(read_i32(&in), 1);
        CHECK_EQUAL(read_i32(&in), wanted[model][0]);
        for (int i = 0; i < 6; i++)
            CHECK_EQUAL(read_f32(&in), wanted[model][1] * (i < 3 ? 1 : -1));
        CHECK_EQUAL((int16_t)read_u16(&in), wanted[model][2]);
        CHECK_EQUAL(read_u16(&in), wanted[model][0]);
        read_bytes(&in, 16 * (size_t)wanted[model][0]);
    }
    CHECK(!in.failed && in.offset == in.bytes.size);
}

TEST(an_open_sky_reaches_the_bsp) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "a");
    map_box(map, box_of(-112, -112, 128, 112, 112, 192), "sky");
    Compiled compiled = compile(map, (Flags){0});
    CHECK_EQUAL(bsp_contents_at(&compiled.bsp, 0, 1, vec3(0, 0, 140)), CONTENTS_SOLID);
    compiled = compile(map, (Flags){.csg = "-noskyclip"});
    CHECK_EQUAL(bsp_contents_at(&compiled.bsp, 0, 1, vec3(0, 0, 140)), CONTENTS_SKY);
}
