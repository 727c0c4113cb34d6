#include "rad/quake/light/canvas.h"

#include "rad/surface/surfaces.h"

static Canvas blank_canvas(Arena *arena, const Look *look, SampleGrid grid, int tile_count) {
    const int size = tile_count * TILE_POINTS;
    float *normals = NEW(arena, float, 3 * size);
    return (Canvas){.arena = arena,
                    .look = look,
                    .grid = grid,
                    .slots = NEW_RAW(arena, int, grid.size[0] * grid.size[1]),
                    .tiles = NEW_RAW(arena, Tile, tile_count),
                    .tile_count = tile_count,
                    .normals = {normals, normals + size, normals + 2 * size},
                    .adrift = NEW(arena, uint64_t, tile_count),
                    .layers = {.arena = arena, .size = size},
                    .weights = NEW_RAW(arena, float, size),
                    .lit = NEW_RAW(arena, uint64_t, tile_count)};
}

// Returns its place in the tile.
static int add_sample(Canvas *canvas, int tile_index, int sample, Vec3f point, Vec3f normal) {
    Tile *tile = &canvas->tiles[tile_index];
    const int i = tile->count, slot = canvas->slots[sample] = tile_index * TILE_POINTS + i;
    tile_add(tile, point);
    for (int axis = 0; axis < 3; axis++)
        canvas->normals[axis][slot] = normal.v[axis];
    return i;
}

static void close_tiles(Canvas *canvas) {
    for (int i = 0; i < canvas->tile_count; i++) {
        Tile *tile = &canvas->tiles[i];
        tile_close(tile);
        canvas->bounds = i ? bounds_union(canvas->bounds, tile->bounds) : tile->bounds;
    }
}

// Whether a sample is buried, or lies more than a luxel from its place, its inset aside.
static bool is_adrift(const Surface *surface, const Samples *samples, SampleGrid grid, int s,
                      int t) {
    const int sample = t * grid.size[0] + s;
    if (samples->state[sample] != SAMPLE_MOVED)
        return samples->state[sample] == SAMPLE_BURIED;
    const Vec3 point =
        vec3_step(vec3_widen(sample_point(samples, sample)), surface->plane.normal, -SAMPLE_LIFT);
    const double across = surface_coordinate(surface, 0, point) - (grid.first + grid.step * s);
    const double down = surface_coordinate(surface, 1, point) - (grid.first + grid.step * t);
    const double slack = 1 + 2 * SAMPLE_INSET;
    return across * across + down * down > slack * slack;
}

static int pieces_of(int length, int longest) {
    return (length + longest - 1) / longest;
}

Canvas canvas_of_surface(Arena *arena, const Scene *scene, const Sampler *sampler, int index,
                         const Look *look, int density, int margin) {
    const Surface *surface = &scene->surfaces.at[index];
    const SampleGrid grid = sample_grid(surface, density, margin);
    const Samples samples = samples_place(arena, sampler, index, grid);

    // Tiles are square, or along a narrow face as long as they can be.
    const int width = grid.size[0], height = grid.size[1];
    const int columns = pieces_of(width, max_int(8, TILE_POINTS / height));
    const int tile_width = pieces_of(width, columns);
    const int rows = pieces_of(height, TILE_POINTS / tile_width);
    Canvas canvas = blank_canvas(arena, look, grid, columns * rows);
    canvas.model = surface->model;
    canvas.plane = surface->plane;
    canvas.is_flat = true;
    const Vec3f flat = vec3_narrow(surface->plane.normal);
    for (int tile = 0; tile < canvas.tile_count; tile++) {
        const int column = tile % columns, row = tile / columns;
        const int left = width * column / columns, right = width * (column + 1) / columns;
        canvas.tiles[tile].count = 0;
        for (int t = height * row / rows, end = height * (row + 1) / rows; t < end; t++)
            for (int s = left; s < right; s++) {
                const int sample = t * width + s;
                const Vec3f normal = sample_normal(&samples, sample);
                const int i =
                    add_sample(&canvas, tile, sample, sample_point(&samples, sample), normal);
                canvas.adrift[tile] |= (uint64_t)is_adrift(surface, &samples, grid, s, t) << i;
                canvas.is_flat &= vec3f_dot(normal, flat) > (float)FLAT_COSINE;
                ints_add_once(arena, &canvas.surfaces, samples.surface[sample]);
            }
    }
    close_tiles(&canvas);
    return canvas;
}

Canvas canvas_of_point(Arena *arena, Vec3f point, const Look *look) {
    Canvas canvas = blank_canvas(arena, look, (SampleGrid){0, 1, {6, 1}}, 1);
    canvas.model = ANY_MODEL;
    canvas.tiles->count = 0;
    for (int i = 0; i < 6; i++) {
        Vec3f normal = vec3f(0, 0, 0);
        normal.v[i / 2] = i % 2 ? 1 : -1;
        add_sample(&canvas, 0, i, point, normal);
    }
    close_tiles(&canvas);
    return canvas;
}

static int nearest_line(SampleGrid from, SampleGrid to, int axis, int line) {
    const double at = (to.first + to.step * line - from.first) / from.step;
    return clamp_int((int)(at + 0.5), 0, from.size[axis] - 1);
}

void canvas_add_resampled(const Canvas *from, const float *values, const Canvas *to,
                          float *results) {
    const int width = to->grid.size[0];
    int *columns = NEW_RAW(to->arena, int, width);
    for (int s = 0; s < width; s++)
        columns[s] = nearest_line(from->grid, to->grid, 0, s);
    for (int t = 0; t < to->grid.size[1]; t++) {
        const int *row =
            from->slots + nearest_line(from->grid, to->grid, 1, t) * from->grid.size[0];
        for (int s = 0; s < width; s++)
            results[to->slots[t * width + s]] += values[row[columns[s]]];
    }
}
