#include "common/tree/tree.h"
#include "tests/support/probe.h"
#include "tests/support/randommap.h"

#include <string.h>

// A room with a ramp, a pool and two brush entities.
static Bsp furnished_room(GameId game) {
    MapMaker *map = standard_room(game, "white");
    map_box(map, box_of(0, -112, 0, 112, 0, 40), game == GAME_QUAKE ? "*water" : "!water");
    const Box ramp = box_of(0, 32, 0, 96, 112, 96);
    const Plane sides[] = {box_side(ramp, 1),
                           box_side(ramp, 2),
                           box_side(ramp, 3),
                           box_side(ramp, 4),
                           {vec3(-0.6, 0, 0.8), 0}};
    map_brush(map, sides, COUNT_OF(sides), "grey");
    for (int i = 0; i < 2; i++) {
        map_entity(map, "func_wall", "");
        map_box(map, box_of(-64, 48 * i, 100, -32, 48 * i + 32, 120), "red");
    }
    return compile(map, (Flags){.vis = ""}).bsp;
}

static Vec3 point_in_room(Random *random) {
    return vec3(random_below(random, 2600) * 0.1 - 130.03,
                random_below(random, 2600) * 0.1 - 130.07,
                random_below(random, 2200) * 0.1 - 10.01);
}

static bool lumps_match(const Bsp *a, const Bsp *b, Lump lump) {
    const Bytes x = bsp_write_lump(test_arena(), a, lump),
                y = bsp_write_lump(test_arena(), b, lump);
    return x.size == y.size && (!x.size || !memcmp(x.data, y.data, x.size));
}

static Node *leaf_holding(Tree tree, Vec3 point) {
    Node *node = tree.root;
    while (!node_is_leaf(node))
        node = node->children[plane_distance(node->plane, point) < 0];
    return node;
}

TEST(loading_and_storing_a_tree_changes_nothing) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Bsp bsp = furnished_room(game);
        const Bsp again =
            tree_store(test_arena(), &bsp, tree_from_bsp(test_arena(), &bsp, 0), NULL);
        for (Lump lump = 0; lump < LUMP_COUNT; lump++)
            CHECK(lumps_match(&bsp, &again, lump));
    }
}

static void read_bsp(Arena *arena, Log *log, Bytes input) {
    bsp_read(arena, log, "m.bsp", input);
}

// Just before any part of a face, the leaf lists that face if its old self did.
static void check_faces_are_listed(const Bsp *old, const Bsp *bsp, Random *random) {
    for (int round = 0; round < 40 * bsp->models.at[0].face_count; round++) {
        const int face = round / 40;
        const Winding winding = bsp_face_winding(test_arena(), bsp, &bsp->faces.at[face]);
        const int corner = random_below(random, winding.count);
        const Vec3 rim =
            vec3_lerp(winding.points[corner], winding.points[(corner + 1) % winding.count],
                      random_below(random, 100) / 100.0);
        const Vec3 point =
            vec3_step(vec3_lerp(winding_middle(winding), rim, random_below(random, 99) / 100.0),
                      bsp_face_plane(bsp, &bsp->faces.at[face]).normal, 0.001);
        const BspLeaf was = old->leaves.at[bsp_leaf_at(old, 0, point)];
        const BspLeaf is = bsp->leaves.at[bsp_leaf_at(bsp, 0, point)];
        CHECK_EQUAL(ints_hold(bsp->marks.at + is.first_mark, is.mark_count, face),
                    ints_hold(old->marks.at + was.first_mark, was.mark_count, face));
    }
}

TEST(splitting_leaves_keeps_the_contents_of_every_point) {
    const Bsp old = furnished_room(GAME_QUAKE);
    const Tree tree = tree_from_bsp(test_arena(), &old, 0);
    tree_find_cells(test_arena(), &old, tree);
    Random random = {3};
    int added = 0;
    for (int i = 0; i < 60; i++) {
        const Vec3 point = point_in_room(&random);
        const Vec3 normal = i % 2 ? random_direction(&random) : plane_across(i % 3, 0).normal;
        Node *leaf = leaf_holding(tree, point);
        const bool is_solid = !leaf->number;
        const bool was_split = tree_split_leaf(test_arena(), &old, leaf,
                                               (Plane){normal, vec3_dot(normal, point)}, 1e-4);
        CHECK_EQUAL(was_split, !is_solid);
        added += was_split;
    }
    CHECK(!tree_split_leaf(test_arena(), &old, leaf_holding(tree, vec3(0, 0, 150)),
                           plane_across(2, 192), 1e-4));
    Ints origins;
    const Bsp bsp = tree_store(test_arena(), &old, tree, &origins);
    CHECK(!is_refused(read_bsp, bsp_write(test_arena(), &bsp)));
    CHECK_EQUAL(bsp.models.at[0].visleafs, old.models.at[0].visleafs + added);
    CHECK_EQUAL(bsp.nodes.count, old.nodes.count + added);
    CHECK_EQUAL(bsp.visibility.size, 0);
    const Lump kept[] = {LUMP_ENTITIES, LUMP_TEXTURES,  LUMP_VERTICES, LUMP_TEXINFO,  LUMP_FACES,
                         LUMP_LIGHTING, LUMP_CLIPNODES, LUMP_EDGES,    LUMP_SURFEDGES};
    for (int i = 0; i < COUNT_OF(kept); i++)
        CHECK(lumps_match(&old, &bsp, kept[i]));

    for (int i = 0; i < 6000; i++) {
        const Vec3 point = point_in_room(&random);
        const int model = i % 3, number = bsp_leaf_at(&bsp, model, point);
        CHECK_EQUAL(origins.at[number], bsp_leaf_at(&old, model, point));
        CHECK_EQUAL(bsp_contents_at(&bsp, model, 0, point), bsp_contents_at(&old, model, 0, point));
        CHECK(model || leaf_holding(tree, point)->stored->new_number == number);
        const BspLeaf *leaf = &bsp.leaves.at[number];
        if (!model && number)
            CHECK(box_holds((Box){vec3_widen(leaf->mins), vec3_widen(leaf->maxs)}, point));
    }
    check_faces_are_listed(&old, &bsp, &random);
    int most = 0;
    for (int i = 0; i < bsp.leaves.count; i++)
        most += old.leaves.at[origins.at[i]].mark_count;
    CHECK(bsp.marks.count < most * 3 / 4);
}

TEST(both_halves_of_a_leaf_list_a_face_within_a_fence) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_entity(map, "func_detail_fence", "");
    map_box(map, box_of(32, -112, 0, 112, 112, 192), "{bars");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    const Tree tree = tree_from_bsp(test_arena(), &bsp, 0);
    tree_find_cells(test_arena(), &bsp, tree);
    Node *room = leaf_holding(tree, vec3(0, 0, 96));
    CHECK(tree_split_leaf(test_arena(), &bsp, room, plane_across(2, 96), 0.01));
    const Ints upper = room->children[0]->stored->marks;
    const BspFace *floor = face_at(&bsp, vec3(64, 0, 0), vec3(0, 0, 1));
    CHECK(floor && ints_hold(upper.at, upper.count, (int)(floor - bsp.faces.at)));
}

typedef struct {
    Tree tree;
    double area;
} AreaSum;

static void add_portal_area(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    AreaSum *sum = context;
    const Vec3 middle = winding_middle(portal->winding), normal = portal->node->plane.normal;
    for (int k = 0; k < 2; k++)
        CHECK(tree_leaf_at(sum->tree.root, vec3_step(middle, normal, k ? -0.01 : 0.01)) ==
              portal->leaves[k]);
    sum->area += vec3_dot(winding_area_vector(portal->winding), normal);
}

TEST(portals_lie_between_their_leaves_however_sections_are_found) {
    const Bsp bsp = furnished_room(GAME_HALFLIFE);
    Worker *worker = pool_start(test_arena(), 1);
    AreaSum sums[2];
    for (int k = 0; k < 2; k++) {
        sums[k] = (AreaSum){tree_from_bsp(test_arena(), &bsp, 0)};
        sums[k].tree.is_rounded = k;
        tree_portalise(
            worker, sums[k].tree,
            &(PortalSearch){BETWEEN_STORED_LEAVES, 1e-4, false, add_portal_area, &sums[k]});
    }
    CHECK(sums[0].area > 112 * 112); // the pool's surface alone
    CHECK_NEAR(sums[0].area, sums[1].area, 0.01);
    pool_stop(worker);
}

static int count_water(void *context, const Node *leaf, Winding part) {
    const bool is_water = leaf->contents.value == CONTENTS_WATER;
    *(double *)context += is_water * winding_area(part);
    return is_water;
}

static int add_verdicts(void *context, Winding whole, const Winding parts[2],
                        const int verdicts[2]) {
    (void)context;
    CHECK_NEAR(winding_area(whole), winding_area(parts[0]) + winding_area(parts[1]), 1e-6);
    return verdicts[0] + verdicts[1];
}

TEST(a_winding_on_a_plane_is_filtered_to_the_side_that_it_leans_to) {
    const Bsp bsp = furnished_room(GAME_QUAKE);
    const Tree tree = tree_from_bsp(test_arena(), &bsp, 0);
    const Winding surface = winding_of_plane(test_arena(), plane_across(2, 40), 500);
    for (int up = 0; up < 2; up++) {
        double area = 0;
        const TreeFilter filter = {test_arena(), 0.01,  vec3(0, 0, up ? 1 : -1),
                                   count_water,  &area, add_verdicts};
        CHECK_EQUAL(tree_filter_winding(&filter, tree.root, surface) > 0, !up);
        CHECK_NEAR(area, up ? 0 : 112 * 112, 1e-6);
    }
}
