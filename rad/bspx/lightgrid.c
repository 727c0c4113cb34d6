// The light grid. Without one, an engine lights a model by the luxel under it, however far down.
// The grid holds the light at points in the air. An octree leaves out the parts that are all solid,
// and each of its leaves is lit as one set of samples.
#include "rad/bspx/bspx.h"

#include <string.h>

enum { MOST_POINTS = 1 << 25 }; // a stated limit, those in solid included

// A block of this side fills a tile, and a leaf is at most two blocks each way.
enum {
    BLOCK_SIDE = 4,
    LEAF_SIDE = 2 * BLOCK_SIDE,
    LEAF_POINTS = LEAF_SIDE * LEAF_SIDE * LEAF_SIDE
};

// Walls often lie exactly on the grid, so a point may move this far along each axis to leave one.
#define NUDGE 2.0
#define CLEARANCE 0.25

typedef struct {
    int low[3], size[3];
} GridBox;

typedef struct {
    int middle[3];
    uint32_t children[8]; // the index gains 4, 2 and 1 for x, y and z from the middle on
} GridNode;

typedef struct {
    GridBox box;
    Bytes points;
    int most_styles;
} GridLeaf;

struct LightGrid {
    const Scene *scene;
    Vec3 origin, step;
    GridBox whole;
    ARRAY(GridNode) nodes; // the first is the root
    ARRAY(GridLeaf) leaves;
    const Lights *lights;
    const Radiosity *radiosity;
};

// The box round the entities with _lightgrid_hint, or else round the world's faces.
static Box find_bounds(const Scene *scene) {
    Log *log = scene->run->log;
    Box hinted = box_empty(), faces = box_empty();
    for (int i = 1; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity_int(log, entity, "_lightgrid_hint", 0))
            hinted = box_with_point(hinted, entity_vec3(log, entity, "origin", vec3(0, 0, 0)));
    }
    if (!box_is_empty(hinted) && vec3_greatest(vec3_neg(box_size(hinted))) < 0)
        return hinted;
    if (!box_is_empty(hinted))
        log_warning(log, place_in(scene->path, 0),
                    "the entities with _lightgrid_hint span no box, so the grid covers the whole "
                    "map; put two at opposite corners");
    for (int i = 0; i < scene->faces.count; i++)
        if (scene->faces.at[i].model == 0)
            faces = box_union(faces, scene->faces.at[i].bounds);
    return box_is_empty(faces) ? (Box){0} : faces;
}

static Vec3 position_of(const LightGrid *grid, int x, int y, int z) {
    return vec3_add(grid->origin, vec3_mul(grid->step, vec3(x, y, z)));
}

static bool has_open_space(Arena *scratch, const LightGrid *grid, GridBox box) {
    const int *low = box.low, *size = box.size;
    const Box space = {
        position_of(grid, low[0], low[1], low[2]),
        position_of(grid, low[0] + size[0] - 1, low[1] + size[1] - 1, low[2] + size[2] - 1)};
    const ArenaMark mark = arena_mark(scratch);
    const bool is_open =
        size[0] && size[1] && size[2] &&
        bsp_leaves_in_box(scratch, &grid->scene->bsp, box_padded(space, NUDGE)).count;
    arena_release(scratch, mark);
    return is_open;
}

// Returns the link to the box's part of the octree.
static uint32_t add_box(Arena *scratch, LightGrid *grid, GridBox box) {
    Arena *arena = grid->scene->run->arena;
    if (!has_open_space(scratch, grid, box))
        return GRID_SOLID;
    if (max_int(box.size[0], max_int(box.size[1], box.size[2])) <= LEAF_SIDE)
        return GRID_LEAF | (uint32_t)ARRAY_PUSH(arena, &grid->leaves, (GridLeaf){box});
    GridNode node = {0};
    for (int axis = 0; axis < 3; axis++) { // in whole leaves, which keeps the tiles full
        const int half = (box.size[axis] + 2 * LEAF_SIDE - 1) / (2 * LEAF_SIDE) * LEAF_SIDE;
        node.middle[axis] = box.low[axis] + min_int(half, box.size[axis]);
    }
    const int index = ARRAY_PUSH(arena, &grid->nodes, node);
    for (int child = 0; child < 8; child++) {
        GridBox part;
        for (int axis = 0; axis < 3; axis++) {
            const bool is_high = child >> (2 - axis) & 1;
            const int below = node.middle[axis] - box.low[axis];
            part.low[axis] = is_high ? node.middle[axis] : box.low[axis];
            part.size[axis] = is_high ? box.size[axis] - below : below;
        }
        node.children[child] = add_box(scratch, grid, part);
    }
    grid->nodes.at[index] = node;
    return (uint32_t)index;
}

LightGrid *light_grid_plan(Scene *scene) {
    Run *run = scene->run;
    if (!scene->options.light_grid || scene->options.only_lit)
        return NULL;
    const Box bounds = find_bounds(scene);
    LightGrid *grid = NEW(run->arena, LightGrid, 1);
    *grid = (LightGrid){scene, vec3_widen(vec3_narrow(bounds.mins)),
                        vec3_widen(vec3_narrow(scene->options.grid_step))};
    double points = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double size = ceil(box_size(bounds).v[axis] / grid->step.v[axis]) + 1;
        if (!((points *= size) <= MOST_POINTS))
            log_fatal(run->log, place_in(scene->path, 0),
                      "the light grid needs more than %d points; raise -lightgrid_dist, or bound "
                      "it by entities with _lightgrid_hint",
                      MOST_POINTS);
        grid->whole.size[axis] = (int)size;
    }
    // FTEQW reads before the start of a leaf for a model below the grid, so the root makes all that
    // is there solid.
    GridNode root = {0};
    ARRAY_PUSH(run->arena, &grid->nodes, root);
    Arena scratch = {0};
    for (int child = 0; child < 8; child++)
        root.children[child] = child < 7 ? GRID_SOLID : add_box(&scratch, grid, grid->whole);
    grid->nodes.at[0] = root;
    arena_free(&scratch);
    return grid;
}

// Moves a point into the open, along as few axes as will do. False if it is deep in solid.
static bool leave_walls(const Scene *scene, Vec3 *point) {
    for (int axes = 0; axes <= 3; axes++)
        for (int i = 0; i < 27; i++) {
            const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
            const Vec3 moved = vec3_step(*point, vec3(x, y, z), NUDGE);
            if (x * x + y * y + z * z == axes && world_has_room(scene, moved, CLEARANCE)) {
                *point = moved;
                return true;
            }
        }
    return false;
}

// The open points of a leaf. `slots` gets one for each of its points, x varying fastest.
static Samples *place_points(Arena *arena, const LightGrid *grid, GridBox box, int *slots) {
    const Scene *scene = grid->scene;
    Samples *samples = samples_begin(arena, &scene->air, LEAF_POINTS / TILE_POINTS);
    for (int i = 0; i < LEAF_POINTS; i++) {
        const int block = i / TILE_POINTS;
        int at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (block >> axis & 1) * BLOCK_SIDE + (i >> 2 * axis) % BLOCK_SIDE;
        if (i % TILE_POINTS == 0)
            samples_end_tile(samples);
        if (at[0] >= box.size[0] || at[1] >= box.size[1] || at[2] >= box.size[2])
            continue;
        int *slot = &slots[(at[2] * box.size[1] + at[1]) * box.size[0] + at[0]];
        Vec3 point = position_of(grid, box.low[0] + at[0], box.low[1] + at[1], box.low[2] + at[2]);
        *slot = NO_SLOT;
        if (!leave_walls(scene, &point))
            continue;
        *slot = samples_add(samples, vec3_narrow(point), vec3f(0, 0, 1), -1);
        ints_add_once(arena, &samples->leaves, bsp_leaf_at(&scene->bsp, 0, point));
    }
    samples->model = 0;
    samples->turns_to_lights = true;
    samples_close(scene, samples);
    samples->is_flat = false;
    return samples;
}

// The light that a face would get, in the same order, apart from dirt.
static Layers light_points(const LightGrid *grid, Samples *samples) {
    const Scene *scene = grid->scene;
    Layers layers = {samples->arena, samples_size(samples)};
    const LightList near = cull_lights(scene, &grid->lights->by_sample, samples);
    direct_light(scene, near, LIGHT_ADDS, samples, &layers);
    direct_light(scene, near, LIGHT_RAISES, samples, &layers);
    face_emitters_add(scene, grid->lights, samples, &layers);
    minlight_apply(scene, samples, &layers);
    direct_light(scene, near, LIGHT_SUBTRACTS, samples, &layers);
    ambient_add(scene, samples->material, &layers);
    if (grid->radiosity)
        radiosity_probe(grid->radiosity, samples, &layers);
    return layers;
}

// Writes a point's brightest styles, of which engines take as many as a face has, and returns how
// many.
static int write_point(Buffer *out, const Scene *scene, const Layers *shown, int slot) {
    uint8_t kept[MAX_FACE_STYLES + 1][4];
    int peaks[MAX_FACE_STYLES + 1], count = 0;
    for (int l = 0; l < shown->list.count; l++) {
        uint8_t entry[4] = {(uint8_t)shown->list.at[l].style};
        encode_bytes(scene, layer_at(shown->list.at[l], slot), entry + 1);
        const int peak = max_int(entry[1], max_int(entry[2], entry[3]));
        if (!peak)
            continue;
        int at = count;
        for (; at > 0 && peaks[at - 1] < peak; at--) {
            peaks[at] = peaks[at - 1];
            memcpy(kept[at], kept[at - 1], sizeof entry);
        }
        peaks[at] = peak;
        memcpy(kept[at], entry, sizeof entry);
        count = min_int(count + 1, MAX_FACE_STYLES);
    }
    buffer_u8(out, (uint8_t)count);
    buffer_append(out, kept, (size_t)count * sizeof kept[0]);
    return count;
}

static void light_leaf(void *context, int index, Worker *worker) {
    const LightGrid *grid = context;
    GridLeaf *leaf = &grid->leaves.at[index];
    int *slots = NEW(&worker->scratch, int, LEAF_POINTS);
    Samples *samples = place_points(&worker->scratch, grid, leaf->box, slots);
    Layers layers = {0};
    if (samples->tile_count) {
        layers = light_points(grid, samples);
        layers = encode_curve(grid->scene, samples->material, &layers);
    }
    Buffer out = {.arena = &worker->scratch};
    for (int i = 0; i < leaf->box.size[0] * leaf->box.size[1] * leaf->box.size[2]; i++)
        if (slots[i] == NO_SLOT)
            buffer_u8(&out, SOLID_POINT);
        else
            leaf->most_styles =
                max_int(leaf->most_styles, write_point(&out, grid->scene, &layers, slots[i]));
    leaf->points = (Bytes){COPY(&worker->arena, uint8_t, out.data, out.size), out.size};
}

static void write_ints(Buffer *out, const int values[3]) {
    for (int axis = 0; axis < 3; axis++)
        buffer_i32(out, values[axis]);
}

static void write_floats(Buffer *out, Vec3 values) {
    for (int axis = 0; axis < 3; axis++)
        buffer_f32(out, (float)values.v[axis]);
}

Bytes light_grid_lump(LightGrid *grid, const Lights *lights, const Radiosity *radiosity) {
    Run *run = grid->scene->run;
    grid->lights = lights;
    grid->radiosity = radiosity;
    run_each(run, grid->leaves.count, light_leaf, grid);
    int most_styles = 1;
    for (int i = 0; i < grid->leaves.count; i++)
        most_styles = max_int(most_styles, grid->leaves.at[i].most_styles);

    Buffer out = {.arena = run->arena};
    write_floats(&out, grid->step);
    write_ints(&out, grid->whole.size);
    write_floats(&out, grid->origin);
    buffer_u8(&out, (uint8_t)most_styles);
    buffer_u32(&out, 0); // the root
    buffer_i32(&out, grid->nodes.count);
    for (int i = 0; i < grid->nodes.count; i++) {
        write_ints(&out, grid->nodes.at[i].middle);
        for (int child = 0; child < 8; child++)
            buffer_u32(&out, grid->nodes.at[i].children[child]);
    }
    buffer_i32(&out, grid->leaves.count);
    for (int i = 0; i < grid->leaves.count; i++) {
        const GridLeaf *leaf = &grid->leaves.at[i];
        write_ints(&out, leaf->box.low);
        write_ints(&out, leaf->box.size);
        buffer_append(&out, leaf->points.data, leaf->points.size);
    }
    return buffer_bytes(&out);
}
