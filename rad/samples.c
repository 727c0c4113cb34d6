// Packs points into tiles, and finds what they have in common.
#include "rad/placement.h"

#include "common/base/bitset.h"

static GridPoint *place_shifted(Arena *arena, const Scene *scene, const SampleGrid *grid,
                                double across, double down) {
    GridPoint *at = NEW_RAW(arena, GridPoint, padded_to_8(grid->count));
    SIMD_PICK(scene->run->simd, place_samples)(scene, grid, (float)across, (float)down, at);
    return at;
}

static Ints faces_under(Arena *arena, const GridPoint *at, int count) {
    Ints faces = {0};
    for (int i = 0, last = -1; i < count; last = at[i++].face)
        if (at[i].face != last)
            ints_add_once(arena, &faces, at[i].face);
    return faces;
}

SampleGrid *grid_place(Arena *arena, const Scene *scene, const LitFace *face, int density,
                       int margin) {
    SampleGrid *grid = NEW_RAW(arena, SampleGrid, 1);
    const double step = 1.0 / density;
    *grid = (SampleGrid){face, density, margin, step * (0.5 - margin) - 0.5, step};
    for (int axis = 0; axis < 2; axis++)
        grid->size[axis] = face->extent.size[axis] * density + 2 * margin;
    grid->count = grid->size[0] * grid->size[1];
    grid->at = place_shifted(arena, scene, grid, 0, 0);
    grid->faces = faces_under(arena, grid->at, grid->count);
    grid->slots = NEW(arena, int, grid->count);
    return grid;
}

Samples *samples_begin(Arena *arena, const Material *material, int most_tiles) {
    const int size = most_tiles * TILE_POINTS;
    float *normals = NEW_RAW(arena, float, 3 * size);
    Samples *samples = NEW_RAW(arena, Samples, 1);
    *samples =
        (Samples){.arena = arena,
                  .material = material ? material : COPY(arena, Material, &PLAIN_MATERIAL, 1),
                  .model = ANY_MODEL,
                  .tiles = NEW_RAW(arena, Tile, most_tiles),
                  .tile_count = 1,
                  .normals = {normals, normals + size, normals + 2 * size},
                  .faces = NEW_RAW(arena, int, size)};
    samples->tiles[0].count = 0;
    return samples;
}

int samples_add_tile(Samples *samples, const SampleGrid *grid, const int *places, int count) {
    samples_end_tile(samples);
    Tile *tile = &samples->tiles[samples->tile_count - 1];
    const int first = (samples->tile_count - 1) * TILE_POINTS;
    const GridPoint *points = grid->at;
    float *x = samples->normals[0] + first, *y = samples->normals[1] + first,
          *z = samples->normals[2] + first;
    int *faces = samples->faces + first;
    for (int i = 0; i < count; i++) {
        const GridPoint *at = &points[places[i]];
        tile->x[i] = at->point.x, tile->y[i] = at->point.y, tile->z[i] = at->point.z;
        x[i] = at->normal.x, y[i] = at->normal.y, z[i] = at->normal.z;
        faces[i] = at->face;
    }
    tile->count = count;
    return first;
}

static const uint64_t *find_pvs(const Scene *scene, const Samples *samples) {
    const Bsp *bsp = &scene->bsp;
    if (scene->options.ignores_pvs || !bsp->visibility.size || !samples->leaves.count)
        return NULL;
    const int words = bitset_words(bsp->models.at[0].visleafs);
    uint64_t *pvs = NEW_RAW(samples->arena, uint64_t, words);
    uint64_t *row = NEW_RAW(samples->arena, uint64_t, words);
    Ints seen = {0}; // offsets of rows, which neighbours and the leaves of a cluster share
    for (int i = 0; i < samples->leaves.count; i++) {
        const int leaf = samples->leaves.at[i];
        if (!pvs_covers(scene, leaf))
            return NULL;
        if (!ints_add_once(samples->arena, &seen, bsp->leaves.at[leaf].vis_offset))
            continue;
        bsp_leaf_pvs(bsp, leaf, i ? row : pvs);
        if (i)
            bitset_unite(pvs, row, words);
    }
    return pvs;
}

static bool is_on_plane(const Samples *samples, int t) {
    const Tile *tile = &samples->tiles[t];
    for (int i = 0; i < tile->count; i++)
        if (!vec3f_equal(sample_normal(samples, t * TILE_POINTS + i), samples->normal) ||
            fabsf(vec3f_dot(samples->normal, tile_point(tile, i)) - samples->dist) >= FLAT_EPSILON)
            return false;
    return true;
}

void samples_close_known(const Scene *scene, Samples *samples, bool is_surely_flat) {
    if (!samples->tiles[samples->tile_count - 1].count)
        samples->tile_count--;
    if (!samples->tile_count)
        return;
    const Vec3f first = sample_point(samples, 0);
    samples->bounds = (Bounds){first, first};
    samples->normal = sample_normal(samples, 0);
    samples->dist = vec3f_dot(samples->normal, first);
    samples->is_flat = true;
    for (int t = 0; t < samples->tile_count; t++) {
        Tile *tile = &samples->tiles[t];
        tile_close(tile);
        samples->bounds = bounds_union(samples->bounds, tile->bounds);
        samples->is_flat = is_surely_flat || (samples->is_flat && is_on_plane(samples, t));
        for (int slot = t * TILE_POINTS + tile->count; slot % 8; slot++) // kernels read by eights
            samples->normals[0][slot] = samples->normals[1][slot] = samples->normals[2][slot] = 0;
    }
    samples->pvs = find_pvs(scene, samples);
}

void samples_close(const Scene *scene, Samples *samples) {
    samples_close_known(scene, samples, false);
}

// Whether a point is buried, or lies more than a luxel from its place, its inset aside.
static bool is_occluded(const Scene *scene, const SampleGrid *grid, int s, int t) {
    const GridPoint *at = &grid->at[t * grid->size[0] + s];
    if (at->state != SAMPLE_MOVED)
        return at->state == SAMPLE_BURIED;
    const SampleRules *rules = &scene->rules->samples;
    const Vec3 point = vec3_step(vec3_widen(at->point), grid->face->plane.normal, -rules->lift);
    const double across = luxel_coordinate(grid->face, 0, point) - (grid->first + grid->step * s);
    const double down = luxel_coordinate(grid->face, 1, point) - (grid->first + grid->step * t);
    const double slack = 1 + 2 * rules->inset;
    return across * across + down * down > slack * slack;
}

const uint64_t *samples_occluded(const Scene *scene, const Samples *samples) {
    const SampleGrid *grid = samples->grid;
    uint64_t *occluded = NEW(samples->arena, uint64_t, samples->tile_count);
    for (int t = 0, i = 0; t < grid->size[1]; t++)
        for (int s = 0; s < grid->size[0]; s++, i++)
            if (grid->slots[i] != NO_SLOT && is_occluded(scene, grid, s, t))
                bitset_add(occluded, grid->slots[i]);
    return occluded;
}

// Adds the leaves of the faces that the samples lie on, and returns whether those are flat and of
// one plane.
static bool add_leaves(const Scene *scene, Samples *samples, Ints faces) {
    bool is_flat = true;
    for (int i = 0; i < faces.count; i++) {
        const LitFace *face = &scene->faces.at[faces.at[i]];
        const Plane first = scene->faces.at[faces.at[0]].plane;
        is_flat &= !face->normals && face->plane.dist == first.dist &&
                   vec3_equal(face->plane.normal, first.normal);
        for (int j = 0; j < face->open.leaves.count; j++)
            ARRAY_PUSH(samples->arena, &samples->leaves, face->open.leaves.at[j]);
        if (!face->open.leaves.count) // it is wholly buried
            ARRAY_PUSH(samples->arena, &samples->leaves, 0);
    }
    return is_flat;
}

Tiling tiling_of(int width, int height) {
    const int columns = pieces_of(width, max_int(8, TILE_POINTS / height));
    const int rows = pieces_of(height, TILE_POINTS / pieces_of(width, columns));
    return (Tiling){width, height, columns, rows, columns * rows};
}

TileSpan tiling_span(Tiling tiling, int tile) {
    const int column = tile % tiling.columns, row = tile / tiling.columns;
    return (TileSpan){tiling.width * column / tiling.columns,
                      tiling.width * (column + 1) / tiling.columns,
                      tiling.height * row / tiling.rows, tiling.height * (row + 1) / tiling.rows};
}

Samples *samples_of_grid(Arena *arena, const Scene *scene, SampleGrid *grid) {
    const Tiling tiling = tiling_of(grid->size[0], grid->size[1]);
    Samples *samples = samples_begin(arena, material_of(scene, grid->face->index), tiling.count);
    samples->model = grid->face->model;
    samples->grid = grid;
    for (int tile = 0; tile < tiling.count; tile++) {
        const TileSpan span = tiling_span(tiling, tile);
        int places[TILE_POINTS + 1], count = 0;
        for (int t = span.top; t < span.bottom; t++)
            for (int i = t * tiling.width + span.left; i < t * tiling.width + span.right; i++) {
                places[count] = i;
                count += grid->slots[i] != NO_SLOT;
            }
        const int first = samples_add_tile(samples, grid, places, count);
        for (int i = 0; i < count; i++)
            grid->slots[places[i]] = first + i;
    }
    samples_close_known(scene, samples, add_leaves(scene, samples, grid->faces));
    return samples;
}

Samples *samples_shifted(Arena *arena, const Scene *scene, const Samples *samples, double across,
                         double down) {
    const SampleGrid *grid = samples->grid;
    Samples *twins = COPY(arena, Samples, samples, 1);
    twins->arena = arena;
    twins->tiles = COPY(arena, Tile, samples->tiles, samples->tile_count);
    twins->leaves = (Ints){0};
    twins->sparse = (SparseSamples){0};
    const GridPoint *shifted = place_shifted(arena, scene, grid, across, down);
    Ints faces = {0};
    for (int i = 0; i < grid->count; i++) {
        if (grid->slots[i] == NO_SLOT)
            continue;
        GridPoint at = shifted[i];
        if (at.state == SAMPLE_BURIED || has_wall_between(scene, &grid->at[i], &at))
            at = grid->at[i];
        Tile *tile = &twins->tiles[grid->slots[i] / TILE_POINTS];
        const int k = grid->slots[i] % TILE_POINTS;
        tile->x[k] = at.point.x, tile->y[k] = at.point.y, tile->z[k] = at.point.z;
        ints_add_once(arena, &faces, at.face);
    }
    add_leaves(scene, twins, faces);
    samples_close(scene, twins);
    return twins;
}

Samples *samples_of_point(Arena *arena, const Scene *scene, Vec3f point) {
    Samples *samples = samples_begin(arena, NULL, 1);
    for (int i = 0; i < 6; i++) {
        Vec3f normal = vec3f(0, 0, 0);
        normal.v[i / 2] = i % 2 ? 1 : -1;
        samples_add(samples, point, normal, -1);
    }
    samples_close(scene, samples);
    return samples;
}
