// The filter from a face's samples to its luxels: a box of `blur` luxels, softened by a second box
// of `soft` samples each way. Left to itself it runs along one axis and then the other. If walls
// are to stop it, each luxel gets its own weights for the window of samples round it.
#include "rad/filter.h"

bool has_wall_between(const Scene *scene, const GridPoint *a, const GridPoint *b) {
    const LitFace *first = &scene->faces.at[a->face], *second = &scene->faces.at[b->face];
    if (a->state == SAMPLE_BURIED || b->state == SAMPLE_BURIED ||
        (first->open.is_clear && second->open.is_clear))
        return false;
    // Over a bend the ray is raised, to clear the ridge.
    const Vec3f way = vec3f_sub(b->point, a->point);
    const Vec3f from_up = vec3_narrow(first->plane.normal),
                to_up = vec3_narrow(second->plane.normal);
    const float rise = max_float(vec3f_dot(vec3f_sub(to_up, from_up), way), 0) / 2;
    Transmission shade;
    return !trace_clear(scene->tracer, SHADOW_RAYS, vec3f_step(a->point, from_up, rise),
                        vec3f_step(b->point, to_up, rise), &shade);
}

static uint8_t *point_set_new(Arena *arena, const SampleGrid *grid) {
    return NEW(arena, uint8_t, grid->count / 8 + 2);
}

static void point_set_add(uint8_t *set, int point, bool is_member) {
    set[point >> 3] |= (uint8_t)(is_member << (point & 7));
}

static void find_walls(Arena *arena, const Scene *scene, const SampleGrid *grid,
                       FilterObstacles *obstacles) {
    const GridPoint *at = grid->at;
    // An open piece is convex, so two samples on the same one need no ray.
    int *pieces = NEW_RAW(arena, int, grid->count);
    for (int i = 0; i < grid->count; i++)
        pieces[i] = face_is_clear(scene, at[i].face)
                        ? 0
                        : face_piece_at(&scene->faces.at[at[i].face], vec3_widen(at[i].point),
                                        i ? pieces[i - 1] : 0);
    uint8_t *const walls[2] = {point_set_new(arena, grid), point_set_new(arena, grid)};
    for (int axis = 0; axis < 2; axis++)
        for (int t = 0; t < grid->size[1] - axis; t++)
            for (int s = 0, i = t * grid->size[0]; s < grid->size[0] - !axis; s++, i++) {
                const int next = i + (axis ? grid->size[0] : 1);
                if ((at[i].face == at[next].face && pieces[i] >= 0 && pieces[i] == pieces[next]) ||
                    !has_wall_between(scene, &at[i], &at[next]))
                    continue;
                point_set_add(walls[axis], i, true);
                obstacles->walls[0] = walls[0], obstacles->walls[1] = walls[1];
            }
}

static FilterObstacles find_obstacles(Arena *arena, const Scene *scene, const SampleGrid *grid) {
    uint8_t *moved = point_set_new(arena, grid), *buried = point_set_new(arena, grid);
    for (int first = 0; first < grid->count; first += 8) {
        unsigned moved_bits = 0, buried_bits = 0;
        for (int i = 0; i < 8; i++) {
            moved_bits |= (unsigned)(grid->at[first + i].state != SAMPLE_IN_PLACE) << i;
            buried_bits |= (unsigned)(grid->at[first + i].state == SAMPLE_BURIED) << i;
        }
        moved[first / 8] = (uint8_t)moved_bits, buried[first / 8] = (uint8_t)buried_bits;
    }
    FilterObstacles obstacles = {moved, buried};
    bool is_clear = true, is_curved = false;
    for (int i = 0; i < grid->faces.count; i++) {
        const LitFace *face = &scene->faces.at[grid->faces.at[i]];
        is_clear &= face->open.is_clear;
        is_curved |= face->normals || !vec3_equal(face->plane.normal,
                                                  scene->faces.at[grid->faces.at[0]].plane.normal);
    }
    if (!is_clear)
        find_walls(arena, scene, grid, &obstacles);
    if (is_curved) {
        const Layer normals = layer_new(arena, 0, grid->count);
        for (int i = 0; i < grid->count; i++)
            layer_set(normals, i, grid->at[i].normal);
        for (int axis = 0; axis < 3; axis++)
            obstacles.normals[axis] = normals.rgb[axis];
    }
    return obstacles;
}

static void weigh_luxels(Arena *arena, const Scene *scene, Filter *filter) {
    SampleGrid *grid = filter->grid;
    const int *size = grid->face->extent.size;
    const FilterObstacles obstacles = find_obstacles(arena, scene, grid);
    float *weights = NEW_RAW(arena, float, block_start(filter, size[1], 0));
    uint8_t *used = point_set_new(arena, grid);
    SIMD_PICK(scene->run->simd, weigh_windows)(arena, &obstacles, filter, weights, used);
    filter->weights = weights;
    // The clamp measures the others by a luxel's middle sample.
    for (int i = 0; i < size[0] * size[1] && filter->clamp > 0; i++)
        point_set_add(used, filter_centre(filter, i % size[0], i / size[0]), true);
    for (int i = 0; i < grid->count; i++)
        grid->slots[i] = used[i >> 3] >> (i & 7) & 1 ? 0 : NO_SLOT;
}

const Filter *filter_new(Arena *arena, const Scene *scene, const LitFace *face) {
    const RadOptions *options = &scene->options;
    const bool stops_at_walls = scene->rules->filter.stops_at_walls;
    const double span = options->blur * options->density;
    // A box that ends exactly between two samples does not reach the further one.
    const int overhang = (int)ceil((span - options->density) / 2 - 1e-5);
    const int box = options->density + 2 * overhang, soft_box = 2 * options->soft + 1;
    // Walls have each luxel scale its own weights.
    const float scale = stops_at_walls ? 1 : 1 / (float)(span * soft_box);
    float *kernel = NEW(arena, float, box + soft_box - 1);
    for (int i = 0; i < box; i++)
        for (int j = 0; j < soft_box; j++)
            kernel[i + j] +=
                scale * (float)min_double(span / 2 - fabs(i - (box - 1) / 2.0) + 0.5, 1);

    Filter *filter = NEW_RAW(arena, Filter, 1);
    *filter = (Filter){grid_place(arena, scene, face, options->density, overhang + options->soft),
                       kernel, box + soft_box - 1, (float)options->blur_clamp, scene->run->simd};
    if (stops_at_walls)
        weigh_luxels(arena, scene, filter);
    return filter;
}

// Of sample (s, t) in the window of a luxel.
static float weight_at(const Filter *filter, int column, int row, int s, int t) {
    if (!filter->weights)
        return filter->kernel[t] * filter->kernel[s];
    const int start = column * filter->grid->density;
    return filter->weights[block_start(filter, row, start / 8) +
                           (size_t)(8 * (t * filter->width + s) + start % 8)];
}

// A weighted mean in which a sample loses weight as far as it outshines the luxel's own. That is
// the mean of the one, or the four, nearest its middle.
static Vec3f clamped_mean(const Filter *filter, int column, int row, Layer sampled) {
    const SampleGrid *grid = filter->grid;
    const int centre = filter_centre(filter, column, row), back = 1 - filter->width % 2;
    float own = 0;
    for (int i = 0; i < 4; i++)
        own += mean_of(layer_at(sampled, centre - back * (i % 2 + i / 2 * grid->size[0]))) / 4;
    Vec3f sum = grey(0);
    float total = 0;
    for (int t = 0; t < filter->width; t++)
        for (int s = 0; s < filter->width; s++) {
            const Vec3f light = layer_at(sampled, (row * grid->density + t) * grid->size[0] +
                                                      column * grid->density + s);
            const float excess = mean_of(light) > own ? 1 - own / mean_of(light) : 0;
            const float weight =
                weight_at(filter, column, row, s, t) * (1 - filter->clamp * excess);
            sum = vec3f_step(sum, light, weight);
            total += weight;
        }
    return total > 0 ? vec3f_scale(sum, 1 / total) : layer_at(sampled, centre);
}

Layer filter_layer(Arena *arena, const Filter *filter, Layer sampled) {
    if (!filter->weights && filter->width == 1)
        return sampled;
    const int *size = filter->grid->face->extent.size;
    const Layer luxels = layer_new(arena, sampled.style, size[0] * size[1]);
    if (filter->clamp > 0) {
        for (int i = 0; i < size[0] * size[1]; i++)
            layer_set(luxels, i, clamped_mean(filter, i % size[0], i / size[0], sampled));
    } else if (filter->weights) {
        SIMD_PICK(filter->simd, sum_windows)(filter, &sampled, &luxels);
    } else {
        const Layer row = layer_new(arena, 0, filter->grid->size[0]);
        SIMD_PICK(filter->simd, sum_by_axes)(filter, &sampled, &row, &luxels);
    }
    return luxels;
}

Layers filter_layers(const Filter *filter, const Layers *sampled) {
    Layers layers = {sampled->arena, luxel_count(filter->grid->face)};
    for (int i = 0; i < sampled->list.count; i++) {
        const Layer layer = filter_layer(layers.arena, filter, sampled->list.at[i]);
        ARRAY_PUSH(layers.arena, &layers.list, layer);
    }
    return layers;
}
