// The tree of boxes and the packing of brushes, each against what it must equal.
#include "csg/brush.h"
#include "tests/csg/inspect.h"

// On a coarse grid, so that many only touch.
static Box random_box(Random *random) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.mins.v[axis] = random_below(random, 16) - 8;
        box.maxs.v[axis] = box.mins.v[axis] + random_below(random, 8);
    }
    return box;
}

TEST(the_tree_finds_the_boxes_that_meet_or_hold_one) {
    enum { COUNT = 700 };
    Random random = {1};
    Box boxes[COUNT];
    for (int i = 0; i < COUNT; i++)
        boxes[i] = i % 10 ? random_box(&random) : box_empty();
    const BoxTree tree = box_tree_build(test_arena(), pool_start(test_arena(), 2), boxes, COUNT);
    for (int round = 0; round < 50; round++) {
        const Box box = random_box(&random);
        Ints met = {0}, around = {0};
        box_tree_find(test_arena(), &tree, box, &met);
        box_tree_find(test_arena(), &tree, (Box){box.maxs, box.mins}, &around);
        for (int i = 0; i < COUNT; i++) {
            CHECK(ints_hold(met.at, met.count, i) == box_overlaps(boxes[i], box));
            CHECK(ints_hold(around.at, around.count, i) ==
                  (box_holds(boxes[i], box.mins) && box_holds(boxes[i], box.maxs)));
        }
    }
}

TEST(packing_keeps_every_bit_of_a_point) {
    static const double values[] = {0, -0.0, 32767, 32768, -32768, -32769, 65536, 0.5, 1e-30};
    Worker *worker = pool_start(test_arena(), 1);
    const CsgFile file = {.planes.count = 2};
    for (int i = 0; i < COUNT_OF(values) * 3; i++) {
        Vec3 points[3] = {vec3(1, 2, 3), vec3(-4, 5, 6), vec3(7, -8, 9)};
        points[i % 3].v[i % 3] = values[i / 3];
        CsgFace face = {{points, 3}, 1, -1, FACE_HINT, .group = -1}, again;
        const CsgPackedBrush packed =
            csg_brush_pack(worker, &(CsgBrush){.detail = 7}, &(CsgFaces){&face, 1});
        CHECK(csg_brushes_unpack(test_arena(), &file, &packed, NULL, &again));
        CHECK(again.plane == 1 && again.kind == FACE_HINT && again.detail == 7);
        CHECK(bytes_equal((Bytes){(const uint8_t *)points, sizeof points},
                          (Bytes){(const uint8_t *)again.winding.points, sizeof points}));
    }
}
