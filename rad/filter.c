// The filter from a face's samples to its luxels: a box of `blur` luxels, softened by a second box
// of `soft` samples each way. Left to itself it runs along one axis and then the other. If walls
// are to stop it, each luxel gets a list of the samples that it can reach.
#include "rad/samples.h"

#include <stdlib.h>

// What lies between a sample and the next one along each axis.
enum { WALL_ALONG_S = 1, WALL_ALONG_T = 2 };

// The samples round one luxel.
typedef struct {
    const GridPoint *points;
    int width;            // of their grid
    int side;             // how many the filter reaches each way
    const float *weights; // along one axis, from -side to side
    const uint8_t *walls; // null if there are none
    bool is_curved;
    bool *reached; // scratch
} FilterWindow;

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

static const uint8_t *find_walls(Arena *arena, const Scene *scene, const SampleGrid *grid) {
    const GridPoint *at = grid->at;
    const int width = grid->size[0];
    bool all_clear = true;
    for (int i = 0, last = -1; i < grid->count && all_clear; last = at[i++].face)
        all_clear = at[i].face == last || face_is_clear(scene, at[i].face);
    if (all_clear)
        return NULL;
    // An open piece is convex, so two samples on the same one need no ray.
    int *pieces = NEW_RAW(arena, int, grid->count);
    for (int i = 0; i < grid->count; i++)
        pieces[i] = face_is_clear(scene, at[i].face)
                        ? 0
                        : face_piece_at(&scene->faces.at[at[i].face], vec3_widen(at[i].point),
                                        i ? pieces[i - 1] : 0);
    uint8_t *walls = NEW(arena, uint8_t, grid->count);
    bool has_any = false;
    for (int i = 0; i < grid->count; i++)
        for (int wall = WALL_ALONG_S; wall <= WALL_ALONG_T; wall++) {
            const int next = wall == WALL_ALONG_S ? i + 1 : i + width;
            if (next >= grid->count || (wall == WALL_ALONG_S && next % width == 0) ||
                (at[i].face == at[next].face && pieces[i] >= 0 && pieces[i] == pieces[next]))
                continue;
            if (has_wall_between(scene, &at[i], &at[next])) {
                walls[i] |= (uint8_t)wall;
                has_any = true;
            }
        }
    return has_any ? walls : NULL;
}

// Whether the filter spreads from a sample that it has reached to the next one outwards.
static bool spreads(const FilterWindow *window, int from, int to, int wall, bool is_inner) {
    if (window->walls && (window->walls[min_int(from, to)] & wall))
        return false;
    return is_inner || window->points[from].state == SAMPLE_IN_PLACE;
}

// Marks the samples that can be walked to from the centre, always outwards, without leaving the
// face or passing a wall. The centre's own ring counts even if the centre had to move.
static void flood(const FilterWindow *window, int centre) {
    const int side = window->side, span = 2 * side + 1;
    bool *reached = window->reached + side * span + side;
    reached[0] = true;
    // Each axis runs 0, 1 ... side, then -1 ... -side, so that the step back is always known.
    for (int row = 0; row < span; row++) {
        const int t = row <= side ? row : side - row, back_t = t > 0 ? -1 : 1;
        for (int column = row == 0; column < span; column++) {
            const int s = column <= side ? column : side - column, back_s = s > 0 ? -1 : 1;
            const int at = t * span + s, sample = centre + t * window->width + s;
            const bool is_inner = abs(s) <= 1 && abs(t) <= 1;
            reached[at] =
                (s && reached[at + back_s] &&
                 spreads(window, sample + back_s, sample, WALL_ALONG_S, is_inner)) ||
                (t && reached[at + back_t * span] &&
                 spreads(window, sample + back_t * window->width, sample, WALL_ALONG_T, is_inner));
        }
    }
}

// Adds a tap for each sample in a state up to `worst`, and returns how many.
static int weigh_window(const FilterWindow *window, int centre, SampleState worst,
                        const bool *reached, Tap *taps) {
    const GridPoint *points = window->points;
    const Vec3f normal = points[centre].normal;
    int count = 0;
    float sum = 0;
    for (int t = -window->side, at = 0; t <= window->side; t++)
        for (int s = -window->side; s <= window->side; s++, at++) {
            const int sample = centre + t * window->width + s;
            if (points[sample].state > worst || (reached && !reached[at]))
                continue;
            float weight = window->weights[s] * window->weights[t];
            if (window->is_curved) {
                const float cosine = max_float(vec3f_dot(normal, points[sample].normal), 0);
                weight *= cosine * cosine;
            }
            taps[count++] = (Tap){sample, weight};
            sum += weight;
        }
    if (sum < 1e-5f)
        return 0;
    const float scale = 1 / sum;
    for (int i = 0; i < count; i++)
        taps[i].weight *= scale;
    return count;
}

static int weigh_luxel(const FilterWindow *window, int centre, Tap *taps) {
    const bool needs_flood = window->walls || window->side > 1;
    if (needs_flood)
        flood(window, centre);
    const int count =
        weigh_window(window, centre, SAMPLE_IN_PLACE, needs_flood ? window->reached : NULL, taps);
    if (count)
        return count;
    // A face may be so narrow that it slips between the samples.
    const bool is_walled_in = window->walls && window->points[centre].state != SAMPLE_BURIED;
    return weigh_window(window, centre, SAMPLE_MOVED, is_walled_in ? window->reached : NULL, taps);
}

static bool is_curved(const SampleGrid *grid) {
    for (int i = 1; i < grid->count; i++)
        if (!vec3f_equal(grid->at[i].normal, grid->at[0].normal))
            return true;
    return false;
}

static void find_taps(Arena *arena, const Scene *scene, Filter *filter) {
    SampleGrid *grid = filter->grid;
    const int side = filter->width / 2, area = filter->width * filter->width;
    const int luxels = luxel_count(grid->face), *size = grid->face->extent.size;
    const FilterWindow window = {grid->at,
                                 grid->size[0],
                                 side,
                                 filter->kernel + side,
                                 find_walls(arena, scene, grid),
                                 is_curved(grid),
                                 NEW_RAW(arena, bool, area)};
    int *firsts = NEW_RAW(arena, int, luxels + 1);
    Tap *taps = NEW_RAW(arena, Tap, (size_t)luxels * area);
    firsts[0] = 0;
    for (int t = 0, i = 0; t < size[1]; t++)
        for (int s = 0; s < size[0]; s++, i++)
            firsts[i + 1] =
                firsts[i] + weigh_luxel(&window, filter_centre(filter, s, t), taps + firsts[i]);
    for (int i = 0; i < grid->count; i++)
        grid->slots[i] = NO_SLOT;
    for (int i = 0; i < firsts[luxels]; i++)
        grid->slots[taps[i].sample] = 0;
    for (int i = 0; i < luxels && filter->clamp > 0; i++) // it is the measure of the others
        grid->slots[filter_centre(filter, i % size[0], i / size[0])] = 0;
    filter->firsts = firsts;
    filter->taps = taps;
}

const Filter *filter_new(Arena *arena, const Scene *scene, const LitFace *face) {
    const RadOptions *options = &scene->options;
    const bool has_taps = scene->rules->filter.stops_at_walls;
    const double span = options->blur * options->density;
    // A box that ends exactly between two samples does not reach the further one.
    const int overhang = (int)ceil((span - options->density) / 2 - 1e-5);
    const int box = options->density + 2 * overhang, soft_box = 2 * options->soft + 1;
    // Taps are scaled luxel by luxel.
    const float scale = has_taps ? 1 : 1 / (float)(span * soft_box);
    float *kernel = NEW(arena, float, box + soft_box - 1);
    for (int i = 0; i < box; i++)
        for (int j = 0; j < soft_box; j++)
            kernel[i + j] +=
                scale * (float)min_double(span / 2 - fabs(i - (box - 1) / 2.0) + 0.5, 1);

    Filter *filter = NEW_RAW(arena, Filter, 1);
    *filter = (Filter){grid_place(arena, scene, face, options->density, overhang + options->soft),
                       kernel, box + soft_box - 1, (float)options->blur_clamp};
    if (has_taps)
        find_taps(arena, scene, filter);
    return filter;
}

// Filters each of `height` rows down to `length` values, and turns the rows into columns.
static Layer filter_rows(Arena *arena, const Filter *filter, Layer rows, int width, int height,
                         int length) {
    const Layer columns = layer_new(arena, rows.style, length * height);
    for (int row = 0; row < height; row++)
        for (int i = 0; i < length; i++) {
            const int first = row * width + i * filter->grid->density;
            Vec3f sum = grey(0);
            for (int j = 0; j < filter->width; j++)
                sum = vec3f_step(sum, layer_at(rows, first + j), filter->kernel[j]);
            layer_set(columns, i * height + row, sum);
        }
    return columns;
}

// A weighted mean in which a sample loses weight as far as it outshines the luxel's own. That is
// the mean of the one, or the four, nearest its middle.
static Vec3f clamped_mean(const Filter *filter, int luxel, const Tap *taps, int count,
                          Layer sampled) {
    const SampleGrid *grid = filter->grid;
    const int columns = grid->face->extent.size[0], back = 1 - filter->width % 2;
    const int centre = filter_centre(filter, luxel % columns, luxel / columns);
    float own = 0;
    for (int i = 0; i < 4; i++)
        own += mean_of(layer_at(sampled, centre - back * (i % 2 + i / 2 * grid->size[0]))) / 4;
    Vec3f sum = grey(0);
    float total = 0;
    for (int i = 0; i < count; i++) {
        const Vec3f light = layer_at(sampled, taps[i].sample);
        const float excess = mean_of(light) > own ? 1 - own / mean_of(light) : 0;
        const float weight = taps[i].weight * (1 - filter->clamp * excess);
        sum = vec3f_step(sum, light, weight);
        total += weight;
    }
    return total > 0 ? vec3f_scale(sum, 1 / total) : layer_at(sampled, centre);
}

static Layer filter_clamped(Arena *arena, const Filter *filter, Layer sampled) {
    const SampleGrid *grid = filter->grid;
    const int width = filter->width, luxels = luxel_count(grid->face);
    const Layer layer = layer_new(arena, sampled.style, luxels);
    Tap *square = NEW_RAW(arena, Tap, width * width);
    for (int i = 0; i < luxels; i++) {
        const int s = i % grid->face->extent.size[0], t = i / grid->face->extent.size[0];
        for (int k = 0; k < width * width && !filter->taps; k++)
            square[k] = (Tap){(t * grid->density + k / width) * grid->size[0] + s * grid->density +
                                  k % width,
                              filter->kernel[k / width] * filter->kernel[k % width]};
        const Tap *taps = filter->taps ? filter->taps + filter->firsts[i] : square;
        const int count = filter->taps ? filter->firsts[i + 1] - filter->firsts[i] : width * width;
        layer_set(layer, i, clamped_mean(filter, i, taps, count, sampled));
    }
    return layer;
}

Layer filter_layer(Arena *arena, const Filter *filter, Layer sampled) {
    const int *from = filter->grid->size, *to = filter->grid->face->extent.size;
    if (!filter->taps && filter->width == 1)
        return sampled;
    if (filter->clamp > 0)
        return filter_clamped(arena, filter, sampled);
    if (!filter->taps) {
        const Layer columns = filter_rows(arena, filter, sampled, from[0], from[1], to[0]);
        return filter_rows(arena, filter, columns, from[1], to[0], to[1]);
    }
    const Layer layer = layer_new(arena, sampled.style, to[0] * to[1]);
    for (int i = 0; i < to[0] * to[1]; i++) {
        Vec3f sum = grey(0);
        for (int tap = filter->firsts[i]; tap < filter->firsts[i + 1]; tap++)
            sum = vec3f_step(sum, layer_at(sampled, filter->taps[tap].sample),
                             filter->taps[tap].weight);
        layer_set(layer, i, sum);
    }
    return layer;
}

Layers filter_layers(const Filter *filter, const Layers *sampled) {
    Layers layers = {sampled->arena, luxel_count(filter->grid->face)};
    for (int i = 0; i < sampled->list.count; i++) {
        const Layer layer = filter_layer(layers.arena, filter, sampled->list.at[i]);
        ARRAY_PUSH(layers.arena, &layers.list, layer);
    }
    return layers;
}
