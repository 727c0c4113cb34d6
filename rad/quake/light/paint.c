// Lights each face by itself, in the order that maps are tuned to.
#include "rad/quake/light/lighting.h"

// Dirt and bounced light have few sharp edges, and take at most this many samples each way to a
// luxel. Under -extra4, 1 left marks along walls; with 2, a test room is within a third of a level
// of 4.
enum { DIFFUSE_DENSITY = 2 };

typedef struct {
    const Lighting *lighting;
    Lightmap *lightmaps;
} Painting;

// Where a face's dirt and bounce are measured: on `fine` itself, or on a coarser canvas.
static Canvas *diffuse_canvas(const Lighting *lighting, Canvas *fine, int surface) {
    const QuakeSettings *settings = &lighting->settings;
    if (settings->density <= DIFFUSE_DENSITY || lighting->scene->settings.every_ray ||
        (!lighting->dirt_fan && !lighting->bouncing.list.count))
        return fine;
    const int margin =
        (settings->soft * DIFFUSE_DENSITY + settings->density - 1) / settings->density;
    Canvas *coarse = NEW_RAW(fine->arena, Canvas, 1);
    *coarse = canvas_to_light(lighting, fine->arena, surface, DIFFUSE_DENSITY, margin);
    return coarse;
}

static void add_dirt(const Lighting *lighting, Canvas *diffuse, Canvas *canvas) {
    dirt_measure(lighting, diffuse);
    if (diffuse == canvas || !diffuse->occlusion)
        return;
    canvas->occlusion = NEW(canvas->arena, float, canvas_size(canvas));
    canvas->cleanness = NEW(canvas->arena, float, canvas_size(canvas));
    canvas_add_resampled(diffuse, diffuse->occlusion, canvas, canvas->occlusion);
    canvas_add_resampled(diffuse, diffuse->cleanness, canvas, canvas->cleanness);
}

static void add_bounce(const Lighting *lighting, Canvas *diffuse, Canvas *canvas) {
    emitters_shine(lighting, diffuse, &lighting->bouncing);
    for (int i = 0; i < diffuse->layers.list.count && diffuse != canvas; i++) {
        const Layer from = diffuse->layers.list.at[i];
        const Layer to = layers_get(&canvas->layers, from.style);
        for (int channel = 0; channel < 3; channel++)
            canvas_add_resampled(diffuse, from.rgb[channel], canvas, to.rgb[channel]);
    }
}

static void paint_view(Canvas *canvas, Show show) {
    const Layer layer = layers_get(&canvas->layers, 0);
    for (int i = 0; i < canvas_sample_count(canvas); i++) {
        const int slot = canvas->slots[i];
        const float clean = canvas->cleanness ? canvas->cleanness[slot] : 1;
        const Vec3f colour =
            show == SHOW_DIRT ? grey(clean) : vec3f_abs(canvas_normal(canvas, slot));
        layer_set(layer, slot, vec3f_scale(colour, 255));
    }
}

static void paint_face(void *context, int surface, Worker *worker) {
    const Painting *painting = context;
    const Lighting *lighting = painting->lighting;
    const QuakeSettings *settings = &lighting->settings;
    if (!lighting->scene->surfaces.at[surface].has_lightmap)
        return;
    Canvas canvas =
        canvas_to_light(lighting, &worker->scratch, surface, settings->density, settings->soft);
    Canvas *diffuse = diffuse_canvas(lighting, &canvas, surface);
    add_dirt(lighting, diffuse, &canvas);
    if (settings->show == SHOW_LIGHT) {
        direct_add(lighting, &canvas);
        direct_add_local_minlight(lighting, &canvas);
        add_bounce(lighting, diffuse, &canvas);
        minlight_apply(lighting, &canvas, surface);
        direct_subtract(lighting, &canvas);
    } else if (settings->show == SHOW_BOUNCE) {
        add_bounce(lighting, diffuse, &canvas);
    } else {
        paint_view(&canvas, (Show)settings->show);
    }
    painting->lightmaps[surface] = canvas_develop(lighting, &canvas, surface, &worker->arena);
}

Lightmap *paint_faces(const Lighting *lighting) {
    Run *run = lighting->scene->run;
    const int count = lighting->scene->surfaces.count;
    Painting painting = {lighting, NEW(run->arena, Lightmap, count)};
    run_each(run, count, paint_face, &painting);
    return painting.lightmaps;
}
