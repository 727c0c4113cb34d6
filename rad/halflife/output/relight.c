// A BSP holds neither its .rad files nor, if they were stripped, its lights. But its old lightmaps
// show whether something is missing.
#include "rad/halflife/output/output.h"

// A face is lit from this mean byte, and has gone dark at this share of what it had.
#define LIT_BYTE 16.0
#define DARK_SHARE 0.25

// Shares of the lit area that have gone dark: for a warning, and for keeping the old lighting even
// when no texlight is seen to be missing.
#define SOME_LOST 0.03
#define MUCH_LOST 0.25

// A texlight saturates its own faces. So a texture glowed if it was all but as bright as any, and
// at least as bright as -pre25 allows, and has now lost a good part of that.
#define LEAST_GLOWING_BYTE 187.0
#define GLOWING_SHARE 0.995
#define FADED_SHARE 0.7
enum { MOST_NAMES = 8 };

typedef struct {
    double before, after; // sums over luxels of the brightest channel, with every style on
    double luxels;
} Change;

static double brightness_sum(const uint8_t *rgb, int luxels) {
    int sum = 0;
    for (int i = 0; i < luxels; i++, rgb += 3)
        sum += max_int(rgb[0], max_int(rgb[1], rgb[2]));
    return sum;
}

static Change change_of(const Scene *scene, const Lightmap *lightmaps, int index) {
    const BspFace *face = &scene->bsp.faces.at[index];
    const int luxels = surface_luxel_count(&scene->surfaces.at[index]);
    Change change = {.luxels = luxels};
    for (int i = 0; i < MAX_FACE_STYLES && face->styles[i] != NO_STYLE; i++) {
        const int64_t offset = face->light_offset + (int64_t)i * 3 * luxels;
        if (face->light_offset >= 0 && bytes_hold(scene->bsp.lighting, offset, 3 * luxels))
            change.before += brightness_sum(scene->bsp.lighting.data + offset, luxels);
    }
    for (int i = 0; i < lightmaps[index].count; i++)
        change.after += brightness_sum(lightmaps[index].blocks[i].rgb, luxels);
    return change;
}

static const char *former_texlights(const Level *level, const Change *textures) {
    const Scene *scene = level->scene;
    double peak = LEAST_GLOWING_BYTE;
    for (int i = 0; i < scene->textures.count; i++)
        if (textures[i].luxels > 0)
            peak = max_double(peak, min_double(textures[i].before / textures[i].luxels, 255));
    Buffer names = {.arena = level->run->arena};
    for (int i = 0, count = 0; i < scene->textures.count && count < MOST_NAMES; i++)
        if (textures[i].before > GLOWING_SHARE * peak * textures[i].luxels &&
            textures[i].after < FADED_SHARE * textures[i].before &&
            is_black(level->materials[i].emission))
            buffer_print(&names, "%s%s", count++ ? ", " : "", scene->textures.at[i].name);
    return names.size ? buffer_text(&names) : NULL;
}

static const char *diagnosis(const Level *level, const Sources *sources, const char *glowed) {
    Buffer text = {.arena = level->run->arena};
    if (sources->entity_count)
        buffer_print(&text, "it has %d light entities", sources->entity_count);
    else
        buffer_print(&text, "it has no light entities, so they may have been stripped");
    if (!level->has_rad_file)
        buffer_print(&text, ", and there is no .rad file");
    if (glowed)
        buffer_print(&text, ", though %s seem to have been texlights", glowed);
    buffer_print(&text, "; restore the lights, or name its .rad file with -lights");
    return buffer_text(&text);
}

void check_relight(const Level *level, const Sources *sources, const Lightmap *lightmaps) {
    const Scene *scene = level->scene;
    Run *run = level->run;
    const Place place = place_in(scene->path, 0);
    bool is_dark = true;
    for (int i = 0; i < scene->surfaces.count; i++)
        is_dark &= !lightmaps[i].count;
    if (scene->has_side_file) {
        if (is_dark)
            log_warning(run->log, place,
                        "nothing lights the map, so it is black; add a light, or a .rad file");
        return;
    }
    Change *textures = NEW(run->arena, Change, scene->textures.count + 1);
    double lit = 0, lost = 0;
    for (int i = 0; i < scene->surfaces.count; i++) {
        const Change change = change_of(scene, lightmaps, i);
        Change *sum = &textures[scene->surfaces.at[i].texture_index];
        *sum = (Change){sum->before + change.before, sum->after + change.after,
                        sum->luxels + change.luxels};
        if (change.before > LIT_BYTE * change.luxels && sampler_pieces(level->sampler, i).count) {
            lit += change.luxels;
            lost += change.after < DARK_SHARE * change.before ? change.luxels : 0;
        }
    }
    const char *glowed = former_texlights(level, textures);
    const bool some_lost = lost > SOME_LOST * lit;
    if (!is_dark && !some_lost && !glowed)
        return;
    const char *cause = diagnosis(level, sources, glowed);
    if (is_dark)
        scene_lacks(scene, text_print(run->arena, "the map would be black: %s", cause));
    else if (lost > MUCH_LOST * lit || (some_lost && glowed))
        scene_lacks(scene, text_print(run->arena, "%.0f%% of what was lit would go dark: %s",
                                      100 * lost / lit, cause));
    else
        log_warning(run->log, place, "parts of the map are darker than they were: %s", cause);
}
