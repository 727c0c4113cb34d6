// Adds the light that has been weighed and traced to a canvas: through dirt, projected textures,
// stained glass and switchable shadows.
#include "rad/quake/light/lighting.h"

// Between the four nearest texels, and doubled, so that mid-grey lets the whole light through.
static Vec3f projected_colour(const Projection *projection, Vec3f way) {
    const float depth = vec3f_dot(way, projection->forward);
    const float x = vec3f_dot(way, projection->right), y = vec3f_dot(way, projection->up);
    Vec3f sum = vec3f(0, 0, 0);
    if (fabsf(x) >= depth || fabsf(y) >= depth)
        return sum;
    const int width = projection->texture->width, height = projection->texture->height;
    const float s = (1 + x / depth) / 2 * (float)(width - 1);
    const float t = (1 - y / depth) / 2 * (float)(height - 1);
    for (int i = 0; i < 4; i++) {
        const int column = (int)s + i % 2, row = (int)t + i / 2;
        const uint8_t *rgb =
            projection
                ->colours[projection->texture->mips[0][row % height * width + column % width]];
        const float weight = (1 - fabsf(s - (float)column)) * (1 - fabsf(t - (float)row));
        sum = vec3f_step(sum, vec3f(rgb[0], rgb[1], rgb[2]), weight * 2 / 255);
    }
    return sum;
}

static bool has_own_dirt(const Canvas *canvas, DirtRule rule) {
    return canvas->occlusion && rule.applies &&
           (rule.scale != 0 || rule.gain != 0 || rule.on_radius != rule.off_radius);
}

// What one sample gets of the light that has been weighed and traced. `lamp` may be null.
static StyledLight light_at(const Lighting *lighting, const Canvas *canvas, const Shine *shine,
                            const Lamp *lamp, int slot) {
    StyledLight got = {shine->style, vec3f_scale(shine->colour, canvas->weights[slot])};
    const Vec3f way = lamp ? vec3f_sub(canvas_point(canvas, slot), lamp->origin) : vec3f(0, 0, 0);
    if (canvas->occlusion && shine->dirt.applies)
        got.light =
            vec3f_scale(got.light, dirt_cleanness(&lighting->settings.world, shine->dirt,
                                                  canvas->occlusion[slot], vec3f_length(way)));
    if (lamp && lamp->projection)
        got.light = vec3f_mul(got.light, projected_colour(lamp->projection, way));
    const TileTransmission *transmissions =
        canvas->transmissions ? &canvas->transmissions[slot / TILE_POINTS] : NULL;
    if (transmissions && (transmissions->partial >> slot % TILE_POINTS & 1)) {
        const Transmission *shade = &transmissions->at[slot % TILE_POINTS];
        got.light = vec3f_mul(got.light, shade->tint);
        got.style = got.style ? got.style : shade->style;
    }
    return got;
}

// Samples that need more than a weight go one at a time, and the rest together.
void canvas_add_light(const Lighting *lighting, Canvas *canvas, const Shine *shine,
                      const Lamp *lamp) {
    const bool raises = lamp && lamp->falloff == FALLOFF_LOCAL_MINLIGHT &&
                        lighting->settings.world.adds_minlight <= 0;
    const bool all_singly =
        raises || (lamp && lamp->projection) || has_own_dirt(canvas, shine->dirt);
    uint64_t any_left = 0;
    for (int t = 0; t < canvas->tile_count; t++) {
        const uint64_t partial = canvas->transmissions ? canvas->transmissions[t].partial : 0;
        uint64_t singly = all_singly ? canvas->lit[t] : partial;
        canvas->lit[t] &= ~singly;
        any_left |= canvas->lit[t];
        for (; singly; singly &= singly - 1) {
            const int slot = t * TILE_POINTS + lowest_bit(singly);
            const StyledLight got = light_at(lighting, canvas, shine, lamp, slot);
            const Layer layer = layers_get(&canvas->layers, got.style);
            const Vec3f old = layer_at(layer, slot);
            layer_set(layer, slot, raises ? vec3f_max(old, got.light) : vec3f_add(old, got.light));
        }
    }
    if (!any_left)
        return;
    const Layer layer = layers_get(&canvas->layers, shine->style);
    SIMD_PICK(lighting->simd, deposit)
    (canvas, shine->dirt.applies ? canvas->cleanness : NULL, shine->colour, &layer);
}
