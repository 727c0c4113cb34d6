#include "rad/lightmaps.h"

#include "rad/surface/surfaces.h"

#include <string.h>

static bool outranks(const Block *a, const Block *b) {
    return a->rank != b->rank ? a->rank > b->rank : a->style < b->style;
}

Lightmap lightmap_of_blocks(Arena *arena, const Block *blocks, int count, int luxels) {
    Lightmap lightmap = {0};
    for (int i = 0; i < count; i++) {
        int above = 0;
        for (int other = 0; other < count; other++)
            above += outranks(&blocks[other], &blocks[i]);
        if (above == MAX_FACE_STYLES)
            lightmap.best_lost = (Block){blocks[i].style, blocks[i].rank, NULL};
        if (above >= MAX_FACE_STYLES || lightmap.count == MAX_FACE_STYLES) {
            lightmap.lost_count++;
            continue;
        }
        int slot = lightmap.count++;
        for (; slot > 0 && lightmap.blocks[slot - 1].style > blocks[i].style; slot--)
            lightmap.blocks[slot] = lightmap.blocks[slot - 1];
        lightmap.blocks[slot] = blocks[i];
        lightmap.blocks[slot].rgb = COPY(arena, uint8_t, blocks[i].rgb, 3 * luxels);
    }
    return lightmap;
}

static void warn_of_lost_styles(const Scene *scene, const Lightmap *lightmaps) {
    int faces = 0, worst = -1;
    for (int i = 0; i < scene->surfaces.count; i++) {
        if (!lightmaps[i].lost_count)
            continue;
        faces++;
        if (worst < 0 || lightmaps[i].best_lost.rank > lightmaps[worst].best_lost.rank)
            worst = i;
    }
    if (faces)
        log_warning(
            scene->run->log, place_in(scene->path, 0),
            "too many light styles on %d face%s: each keeps its %d brightest, and the worst "
            "loss is style %d on %s at " VEC3_FORMAT
            "; give nearby lights one name or style, or move them apart",
            faces, faces == 1 ? "" : "s", MAX_FACE_STYLES, lightmaps[worst].best_lost.style,
            scene->surfaces.at[worst].texture->name, VEC3_PARTS(scene->surfaces.at[worst].centre));
}

static Bytes brightest_channel(Arena *arena, Bytes colours) {
    uint8_t *grey = NEW_RAW(arena, uint8_t, colours.size / 3);
    for (size_t i = 0; i < colours.size / 3; i++) {
        const uint8_t *rgb = colours.data + 3 * i;
        grey[i] = (uint8_t)max_int(rgb[0], max_int(rgb[1], rgb[2]));
    }
    return (Bytes){grey, colours.size / 3};
}

Bytes lightmaps_store(Scene *scene, const Lightmap *lightmaps, bool black_has_offset) {
    Run *run = scene->run;
    const int channels = run->game->format->light_channels;
    int total = 0;
    for (int i = 0; i < scene->surfaces.count; i++)
        total += lightmaps[i].count * surface_luxel_count(&scene->surfaces.at[i]);
    total = max_int(total, 1); // an engine takes an empty lump to mean full brightness

    uint8_t *rgb = NEW(run->arena, uint8_t, 3 * total);
    for (int i = 0, used = 0; i < scene->surfaces.count; i++) {
        const int luxels = surface_luxel_count(&scene->surfaces.at[i]);
        BspFace *face = &scene->bsp.faces.at[i];
        const int count = luxels ? lightmaps[i].count : 0;
        face->light_offset = count ? used * channels : luxels && black_has_offset ? 0 : -1;
        memset(face->styles, NO_STYLE, sizeof face->styles);
        for (int slot = 0; slot < count; slot++, used += luxels) {
            face->styles[slot] = (uint8_t)lightmaps[i].blocks[slot].style;
            memcpy(rgb + 3 * (size_t)used, lightmaps[i].blocks[slot].rgb, 3 * (size_t)luxels);
        }
    }
    warn_of_lost_styles(scene, lightmaps);
    const Bytes colours = {rgb, 3 * (size_t)total};
    scene->bsp.lighting = channels == 3 ? colours : brightest_channel(run->arena, colours);
    run_tally(run, "lightdata", (double)scene->bsp.lighting.size, 0);
    return colours;
}
