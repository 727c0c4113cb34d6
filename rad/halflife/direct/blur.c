#include "rad/halflife/direct/blur.h"

#include <stdlib.h>

enum { EXTRA_DENSITY = 3 };

// What lies between a sample and the next one along each axis.
enum { WALL_ALONG_S = 1, WALL_ALONG_T = 2 };

typedef struct {
    const Samples *samples;
    int width;            // of the samples' grid
    int side;             // how many samples the filter reaches each way
    const float *weights; // by distance along one axis
    const uint8_t *walls; // null if there are none
    bool is_curved;
    bool *reached; // scratch for one window
} Window;

// A wall thinner than the samples' spacing may stand on the face and bury none of them.
static bool has_wall_between(const Level *level, const Samples *samples, int a, int b) {
    if (samples->state[a] != SAMPLE_IN_PLACE || samples->state[b] != SAMPLE_IN_PLACE)
        return false;
    const int first = samples->surface[a], second = samples->surface[b];
    const Surface *surfaces = level->scene->surfaces.at;
    if ((sampler_is_clear(level->sampler, first) && sampler_is_clear(level->sampler, second)) ||
        !vec3_equal(surfaces[first].plane.normal, surfaces[second].plane.normal))
        return false;
    Transmission shade;
    return !trace_clear(level->tracer, SHADOW_RAYS, sample_point(samples, a),
                        sample_point(samples, b), &shade);
}

static const uint8_t *find_walls(Arena *arena, const Level *level, const Samples *samples,
                                 int width) {
    bool all_clear = true;
    for (int i = 0, last = -1; i < samples->count && all_clear; last = samples->surface[i++])
        all_clear =
            samples->surface[i] == last || sampler_is_clear(level->sampler, samples->surface[i]);
    if (all_clear)
        return NULL;
    uint8_t *walls = NEW(arena, uint8_t, samples->count);
    for (int i = 0; i < samples->count; i++) {
        if ((i + 1) % width && has_wall_between(level, samples, i, i + 1))
            walls[i] |= WALL_ALONG_S;
        if (i + width < samples->count && has_wall_between(level, samples, i, i + width))
            walls[i] |= WALL_ALONG_T;
    }
    return walls;
}

// Whether the filter spreads from a sample that it has reached to the next one outwards.
static bool spreads(const Window *window, int from, int to, int wall, bool is_inner) {
    if (window->walls && (window->walls[min_int(from, to)] & wall))
        return false;
    return is_inner || window->samples->state[from] == SAMPLE_IN_PLACE;
}

// Marks the samples that can be walked to from the centre, always outwards, without leaving the
// surface or passing a wall. The centre's own ring counts even if the centre had to move.
static void flood(const Window *window, int centre) {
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
static int weigh_window(const Window *window, int centre, SampleState worst, const bool *reached,
                        Tap *taps) {
    const Samples *samples = window->samples;
    const Vec3f normal = sample_normal(samples, centre);
    int count = 0;
    float sum = 0;
    for (int t = -window->side, at = 0; t <= window->side; t++)
        for (int s = -window->side; s <= window->side; s++, at++) {
            const int sample = centre + t * window->width + s;
            if (samples->state[sample] > worst || (reached && !reached[at]))
                continue;
            float weight = window->weights[abs(s)] * window->weights[abs(t)];
            if (window->is_curved) {
                const float cosine =
                    max_float(vec3f_dot(normal, sample_normal(samples, sample)), 0);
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

static int weigh_luxel(const Window *window, int centre, Tap *taps) {
    const bool needs_flood = window->walls || window->side > 1;
    if (needs_flood)
        flood(window, centre);
    const int count =
        weigh_window(window, centre, SAMPLE_IN_PLACE, needs_flood ? window->reached : NULL, taps);
    // A face may be so narrow that it slips between the samples.
    return count ? count : weigh_window(window, centre, SAMPLE_MOVED, NULL, taps);
}

static bool is_curved(const Samples *samples) {
    for (int i = 1; i < samples->count; i++)
        if (!vec3f_equal(sample_normal(samples, i), sample_normal(samples, 0)))
            return true;
    return false;
}

Blur blur_surface(Arena *arena, const Level *level, int index) {
    const Surface *surface = &level->scene->surfaces.at[index];
    const int density = level->settings.extra ? EXTRA_DENSITY : 1;
    const double half = level->settings.blur * density / 2;
    // A filter that ends exactly between two samples does not reach the further one.
    const int side = (int)ceil((half - 0.5) * (1 - 1e-5));
    const int area = (2 * side + 1) * (2 * side + 1);
    float *weights = NEW_RAW(arena, float, side + 1);
    for (int i = 0; i <= side; i++)
        weights[i] = (float)min_double(half - i + 0.5, 1);

    const SampleGrid grid = sample_grid(surface, density, side - density / 2);
    const int luxels = surface_luxel_count(surface);
    Blur blur = {samples_place(arena, level->sampler, index, grid),
                 {grid.size[0], grid.size[1]},
                 NEW_RAW(arena, int, luxels + 1),
                 NEW_RAW(arena, Tap, (size_t)luxels * area),
                 NEW_RAW(arena, int, luxels)};
    const Window window = {&blur.samples,
                           grid.size[0],
                           side,
                           weights,
                           find_walls(arena, level, &blur.samples, grid.size[0]),
                           is_curved(&blur.samples),
                           NEW_RAW(arena, bool, area)};
    blur.firsts[0] = 0;
    for (int t = 0, i = 0; t < surface->extent.size[1]; t++)
        for (int s = 0; s < surface->extent.size[0]; s++, i++) {
            blur.centres[i] = (t * density + side) * grid.size[0] + s * density + side;
            blur.firsts[i + 1] =
                blur.firsts[i] + weigh_luxel(&window, blur.centres[i], blur.taps + blur.firsts[i]);
        }
    return blur;
}
