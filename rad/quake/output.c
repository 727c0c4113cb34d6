#include "rad/quake/output.h"

#include "common/sys/file.h"
#include "rad/surface/surfaces.h"

#include <string.h>

enum { LIT_VERSION = 1 };

// These lumps describe the lightmaps that have just been replaced.
static bool is_outdated(const BspxLump *lump) {
    static const char *const names[] = {"RGBLIGHTING", "LIGHTINGDIR", "LIGHTING_E5BGR9",
                                        "LMSHIFT",     "LMOFFSET",    "LMSTYLE",
                                        "LMSTYLE16",   "DECOUPLED_LM"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (text_equal(lump->name, names[i]))
            return true;
    return false;
}

static void renew_bspx(Scene *scene, bool embeds, Bytes colours) {
    Bsp *bsp = &scene->bsp;
    int kept = 0;
    for (int i = 0; i < bsp->bspx.count; i++)
        if (is_outdated(&bsp->bspx.at[i]))
            log_verbose(scene->run->log, "the old %s lump is removed", bsp->bspx.at[i].name);
        else
            bsp->bspx.at[kept++] = bsp->bspx.at[i];
    bsp->bspx.count = kept;
    if (embeds)
        ARRAY_PUSH(scene->run->arena, &bsp->bspx, (BspxLump){"RGBLIGHTING", colours});
}

// The colours at the offsets, and in the styles, that the faces already have.
static Bytes colours_for_old_lump(const Scene *scene, const Lightmap *lightmaps) {
    const size_t size = scene->bsp.lighting.size;
    if (!size)
        log_fatal(scene->run->log, place_in(scene->path, 0),
                  "-litonly needs lightmaps to colour, and the BSP has none; run rad without it");
    uint8_t *rgb = NEW(scene->run->arena, uint8_t, 3 * size);
    for (int i = 0; i < scene->surfaces.count; i++) {
        const BspFace *face = &scene->bsp.faces.at[i];
        const int64_t luxels = surface_luxel_count(&scene->surfaces.at[i]);
        for (int slot = 0; slot < MAX_FACE_STYLES && face->light_offset >= 0; slot++)
            for (int j = 0; j < lightmaps[i].count; j++) {
                const int64_t offset = face->light_offset + slot * luxels;
                if (lightmaps[i].blocks[j].style == face->styles[slot] &&
                    bytes_hold(scene->bsp.lighting, offset, luxels))
                    memcpy(rgb + 3 * offset, lightmaps[i].blocks[j].rgb, 3 * (size_t)luxels);
            }
    }
    return (Bytes){rgb, 3 * size};
}

Bytes output_store(Scene *scene, const QuakeSettings *settings, const Lightmap *lightmaps) {
    if (settings->only_lit) {
        scene->entities_changed = false;
        return colours_for_old_lump(scene, lightmaps);
    }
    const Bytes colours = lightmaps_store(scene, lightmaps, false);
    renew_bspx(scene, settings->embeds_lit, colours);
    return colours;
}

static bool has_colour(Bytes colours) {
    for (size_t i = 0; i < colours.size; i += 3)
        if (colours.data[i] != colours.data[i + 1] || colours.data[i] != colours.data[i + 2])
            return true;
    return false;
}

void output_save(Scene *scene, Bytes colours) {
    Run *run = scene->run;
    if (!colours.size)
        return;
    const bool only_lit = command_has(&run->command, "litonly");
    if (!only_lit)
        file_remove(run_output(run, ".lux"));
    if (!only_lit && !command_has(&run->command, "lit") && !has_colour(colours)) {
        file_remove(run_output(run, ".lit"));
        return;
    }
    Buffer lit = {.arena = run->arena};
    buffer_append(&lit, "QLIT", 4);
    buffer_i32(&lit, LIT_VERSION);
    buffer_append(&lit, colours.data, colours.size);
    log_write_file(run->log, run_output(run, ".lit"), buffer_bytes(&lit));
}
