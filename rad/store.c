// Where the light goes: the lighting lump, and if that is grey, colours in x.lit or a BSPX lump.
#include "common/game/limits.h"
#include "common/sys/file.h"
#include "rad/lightmaps.h"

#include <string.h>

enum { LIT_VERSION = 1 };

// A face is lit from this mean byte, and has gone dark at this share of what it had.
#define LIT_BYTE 16.0
#define DARK_SHARE 0.25

static int light_channels(const Scene *scene) {
    return scene->bsp.format->light_channels;
}

static void warn_of_lost_styles(const Scene *scene, const Lightmap *lightmaps) {
    int faces = 0, worst = -1;
    for (int i = 0; i < scene->faces.count; i++) {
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
            scene->faces.at[worst].texture->name, VEC3_PARTS(scene->faces.at[worst].centre));
}

static Bytes brightest_channel(Arena *arena, Bytes colours) {
    uint8_t *grey = NEW_RAW(arena, uint8_t, colours.size / 3);
    for (size_t i = 0; i < colours.size / 3; i++) {
        const uint8_t *rgb = colours.data + 3 * i;
        grey[i] = (uint8_t)max_int(rgb[0], max_int(rgb[1], rgb[2]));
    }
    return (Bytes){grey, colours.size / 3};
}

static Bytes make_lump(Scene *scene, const Lightmap *lightmaps) {
    Run *run = scene->run;
    const int channels = light_channels(scene);
    const bool black_has_offset = scene->rules->styles.black_has_an_offset;
    int total = 0;
    for (int i = 0; i < scene->faces.count; i++)
        total += lightmaps[i].count * luxel_count(&scene->faces.at[i]);
    total = max_int(total, 1); // an engine takes an empty lump to mean full brightness

    uint8_t *rgb = NEW(run->arena, uint8_t, 3 * total);
    for (int i = 0, used = 0; i < scene->faces.count; i++) {
        const int luxels = luxel_count(&scene->faces.at[i]);
        BspFace *face = &scene->bsp.faces.at[i];
        const int count = luxels ? lightmaps[i].count : 0;
        face->light_offset = count ? used * channels : luxels && black_has_offset ? 0 : -1;
        memset(face->styles, NO_STYLE, sizeof face->styles);
        for (int slot = 0; slot < count; slot++, used += luxels) {
            face->styles[slot] = (uint8_t)lightmaps[i].maps[slot].style;
            memcpy(rgb + 3 * (size_t)used, lightmaps[i].maps[slot].rgb, 3 * (size_t)luxels);
        }
    }
    warn_of_lost_styles(scene, lightmaps);
    const Bytes colours = {rgb, 3 * (size_t)total};
    scene->bsp.lighting = channels == 3 ? colours : brightest_channel(run->arena, colours);
    run_tally(run, "lightdata", (double)scene->bsp.lighting.size, 0);
    return colours;
}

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
    for (int i = 0; i < scene->faces.count; i++) {
        const BspFace *face = &scene->bsp.faces.at[i];
        const int64_t luxels = luxel_count(&scene->faces.at[i]);
        for (int slot = 0; slot < MAX_FACE_STYLES && face->light_offset >= 0; slot++)
            for (int j = 0; j < lightmaps[i].count; j++) {
                const int64_t offset = face->light_offset + slot * luxels;
                if (lightmaps[i].maps[j].style == face->styles[slot] &&
                    bytes_hold(scene->bsp.lighting, offset, luxels))
                    memcpy(rgb + 3 * offset, lightmaps[i].maps[j].rgb, 3 * (size_t)luxels);
            }
    }
    return (Bytes){rgb, 3 * size};
}

Bytes store_lightmaps(Scene *scene, const Lightmap *lightmaps) {
    if (scene->options.only_lit) {
        scene->entities_changed = false;
        return colours_for_old_lump(scene, lightmaps);
    }
    const Bytes colours = make_lump(scene, lightmaps);
    if (light_channels(scene) == 1)
        renew_bspx(scene, scene->options.embeds_lit, colours);
    return colours;
}

static bool has_colour(Bytes colours) {
    for (size_t i = 0; i < colours.size; i += 3)
        if (colours.data[i] != colours.data[i + 1] || colours.data[i] != colours.data[i + 2])
            return true;
    return false;
}

// x.lit, or nothing if the light is grey, so that an old one is removed.
static Bytes lit_file(const Scene *scene, Bytes colours) {
    if (!scene->options.only_lit && !scene->options.forces_lit && !has_colour(colours))
        return (Bytes){0};
    Buffer lit = {.arena = scene->run->arena};
    buffer_append(&lit, "QLIT", 4);
    buffer_i32(&lit, LIT_VERSION);
    buffer_append(&lit, colours.data, colours.size);
    return buffer_bytes(&lit);
}

void store_files(Scene *scene, Bytes colours) {
    Run *run = scene->run;
    if (scene->entities_changed)
        scene->bsp.entities = entities_write(run->arena, &scene->entities);
    limits_chart(run, &scene->bsp);
    ARRAY(Companion) files = {0};
    if (colours.size && light_channels(scene) == 1) {
        ARRAY_PUSH(run->arena, &files,
                   (Companion){run_output(run, ".lit"), lit_file(scene, colours)});
        if (!scene->options.only_lit)
            ARRAY_PUSH(run->arena, &files, (Companion){run_output(run, ".lux")});
    }
    run_checkpoint(run);
    bsp_save_with(run->log, run_output(run, ".bsp"), &scene->bsp, files.at, files.count);
}

static double brightness_sum(const uint8_t *bytes, int luxels, int channels) {
    int sum = 0;
    for (int i = 0; i < luxels; i++, bytes += channels)
        sum += channels == 1 ? bytes[0] : max_int(bytes[0], max_int(bytes[1], bytes[2]));
    return sum;
}

static LightChange change_of(const Scene *scene, const Lightmap *lightmaps, int index) {
    const BspFace *face = &scene->bsp.faces.at[index];
    const int luxels = luxel_count(&scene->faces.at[index]), channels = light_channels(scene);
    LightChange change = {.luxels = luxels};
    for (int i = 0; i < MAX_FACE_STYLES && face->styles[i] != NO_STYLE; i++) {
        const int64_t offset = face->light_offset + (int64_t)i * channels * luxels;
        if (face->light_offset >= 0 && bytes_hold(scene->bsp.lighting, offset, channels * luxels))
            change.before += brightness_sum(scene->bsp.lighting.data + offset, luxels, channels);
    }
    for (int i = 0; i < lightmaps[index].count; i++)
        change.after += brightness_sum(lightmaps[index].maps[i].rgb, luxels, 3);
    return change;
}

static void add_change(LightChange *sum, LightChange change) {
    *sum = (LightChange){sum->before + change.before, sum->after + change.after,
                         sum->luxels + change.luxels};
}

Relighting store_compare(const Scene *scene, const Lightmap *lightmaps) {
    Relighting result = {.textures =
                             NEW(scene->run->arena, LightChange, scene->textures.count + 1)};
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        const LightChange change = change_of(scene, lightmaps, i);
        add_change(&result.whole, change);
        add_change(&result.textures[face->texture_index], change);
        if (change.before > LIT_BYTE * change.luxels && face->open.pieces.count) {
            result.lit += change.luxels;
            result.lost += change.after < DARK_SHARE * change.before ? change.luxels : 0;
        }
    }
    return result;
}
