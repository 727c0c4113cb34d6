// Where the light goes: the lighting lump, and its twins in BSPX lumps or in files beside the BSP.
#include "common/game/limits.h"
#include "common/sys/file.h"
#include "rad/bspx/bspx.h"

#include <string.h>

// A face is lit from this mean byte, and has gone dark at this share of what it had.
#define LIT_BYTE 16.0
#define DARK_SHARE 0.25

static int light_channels(const Scene *scene) {
    return scene->bsp.format->light_channels;
}

static void warn_of_lost_styles(const Scene *scene, const Lightmap *lightmaps) {
    const int room = scene->options.face_styles;
    const StyleMap *worst = NULL;
    const LitFace *where = NULL;
    int faces = 0;
    for (int i = 0; i < scene->faces.count; i++) {
        if (lightmaps[i].lost_count <= room - MAX_FACE_STYLES)
            continue;
        faces++;
        const StyleMap *lost = &lightmaps[i].maps[room];
        if (!worst || lost->rank > worst->rank) {
            worst = lost;
            where = &scene->faces.at[i];
        }
    }
    if (worst)
        log_warning(
            scene->run->log, place_in(scene->path, 0),
            "too many light styles on %d face%s: each keeps its %d brightest, and the worst "
            "loss is style %d on %s at " VEC3_FORMAT
            "; give nearby lights one name or style, or move them apart",
            faces, faces == 1 ? "" : "s", room, worst->style, where->texture->name,
            VEC3_PARTS(where->centre));
}

// Large enough to be worth a task.
enum { LUXELS_A_TASK = 1 << 14 };

typedef struct {
    Bytes colours;
    uint8_t *grey;
} GreyJob;

static void make_some_grey(void *context, int index, Worker *worker) {
    (void)worker;
    const GreyJob job = *(const GreyJob *)context;
    const int end = min_int((index + 1) * LUXELS_A_TASK, (int)(job.colours.size / 3));
    for (int i = index * LUXELS_A_TASK; i < end; i++) {
        const uint8_t *rgb = job.colours.data + 3 * (size_t)i;
        job.grey[i] = (uint8_t)max_int(rgb[0], max_int(rgb[1], rgb[2]));
    }
}

static Bytes brightest_channel(Run *run, Bytes colours) {
    const size_t luxels = colours.size / 3;
    GreyJob job = {colours, NEW_RAW(run->arena, uint8_t, luxels)};
    parallel_for(run->worker, pieces_of((int)luxels, LUXELS_A_TASK), make_some_grey, &job);
    return (Bytes){job.grey, luxels};
}

// The twins while they are being filled, `luxels` long.
typedef struct {
    const Scene *scene;
    const LightmapSet *sets;
    uint8_t *colours, *hdr, *directions;
    size_t luxels;
} TwinBuffers;

static void copy_entries(uint8_t *to, size_t width, size_t first, const uint8_t *from,
                         size_t count) {
    if (to && from)
        memcpy(to + width * first, from, width * count);
}

// A style that the layout has and the lightmap lacks stays black.
static void copy_lightmap(const TwinBuffers *twins, const LightmapLayout *layout,
                          const Lightmap *lightmap) {
    const size_t luxels = (size_t)layout_luxels(layout);
    for (int slot = 0; slot < layout->style_count && layout->offset >= 0; slot++)
        for (int i = 0; i < lightmap->count + lightmap->lost_count; i++) {
            const StyleMap *map = &lightmap->maps[i];
            const size_t first =
                (size_t)(layout->offset / light_channels(twins->scene)) + slot * luxels;
            if (map->style != layout->styles[slot] || first + luxels > twins->luxels)
                continue;
            copy_entries(twins->colours, 3, first, map->rgb, luxels);
            copy_entries(twins->hdr, 4, first, map->hdr, luxels);
            copy_entries(twins->directions, 3, first, map->directions, luxels);
        }
}

static void copy_face(void *context, int face, Worker *worker) {
    (void)worker;
    const TwinBuffers *twins = context;
    for (const LightmapSet *set = twins->sets; set < twins->sets + LUXEL_KINDS; set++)
        if (set->layouts)
            copy_lightmap(twins, &set->layouts[face], &set->lightmaps[face]);
}

static LightTwins make_twins(const Scene *scene, const LightmapSet *sets, size_t luxels) {
    static const uint8_t along_normal[3] = {128, 128, 255};
    const RadOptions *options = &scene->options;
    Arena *arena = scene->run->arena;
    TwinBuffers twins = {scene, sets, NEW(arena, uint8_t, 3 * luxels), .luxels = luxels};
    if (options->writes_hdr || options->embeds_hdr)
        twins.hdr = NEW(arena, uint8_t, 4 * luxels);
    if (options->writes_lux || options->embeds_lux)
        twins.directions = NEW_RAW(arena, uint8_t, 3 * luxels);
    for (size_t i = 0; i < luxels && twins.directions; i++)
        copy_entries(twins.directions, 3, i, along_normal, 1);
    if (options->only_lit) // another compiler's faces may share their luxels
        for (int face = 0; face < scene->faces.count; face++)
            copy_face(&twins, face, scene->run->worker);
    else
        faces_each(scene, scene->run->worker, copy_face, &twins);
    return (LightTwins){{twins.colours, 3 * luxels},
                        {twins.hdr, twins.hdr ? 4 * luxels : 0},
                        {twins.directions, twins.directions ? 3 * luxels : 0}};
}

// These lumps belong to the light that has just been replaced.
static bool is_outdated(const BspxLump *lump) {
    static const char *const names[] = {
        "RGBLIGHTING", "LIGHTINGDIR",  "LIGHTING_E5BGR9",  "LMSHIFT",    "LMOFFSET",   "LMSTYLE",
        "LMSTYLE16",   "DECOUPLED_LM", "LIGHTGRID_OCTREE", "LIGHTGRIDS", "FACENORMALS"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (text_equal(lump->name, names[i]))
            return true;
    return false;
}

static void remove_outdated_lumps(Scene *scene) {
    Bsp *bsp = &scene->bsp;
    int kept = 0;
    for (int i = 0; i < bsp->bspx.count; i++)
        if (is_outdated(&bsp->bspx.at[i]))
            log_verbose(scene->run->log, "the old %s lump is removed", bsp->bspx.at[i].name);
        else
            bsp->bspx.at[kept++] = bsp->bspx.at[i];
    bsp->bspx.count = kept;
}

void store_lump(Scene *scene, const char *name, Bytes data) {
    BspxLump lump = {.data = data};
    memcpy(lump.name, name, strlen(name) + 1);
    ARRAY_PUSH(scene->run->arena, &scene->bsp.bspx, lump);
    log_info(scene->run->log, "%s takes %d KB", name, (int)((data.size + 1023) / 1024));
}

LightTwins store_lightmaps(Scene *scene, LightmapSet *sets) {
    Run *run = scene->run;
    const RadOptions *options = &scene->options;
    if (options->only_lit) {
        if (!scene->bsp.lighting.size)
            log_fatal(
                run->log, place_in(scene->path, 0),
                "-litonly needs lightmaps to colour, and the BSP has none; run rad without it");
        scene->entities_changed = false;
        return make_twins(scene, sets, scene->bsp.lighting.size);
    }
    // An engine takes an empty lump to mean full brightness.
    const LightTwins twins = make_twins(scene, sets, (size_t)max_int(sets_place(scene, sets), 1));
    const bool is_grey = light_channels(scene) == 1;
    scene->bsp.lighting = is_grey ? brightest_channel(run, twins.colours) : twins.colours;
    warn_of_lost_styles(scene, sets[LUXELS_ORDINARY].lightmaps);
    run_tally(run, "lightdata", (double)scene->bsp.lighting.size, 0);

    remove_outdated_lumps(scene);
    sets_store(scene, sets);
    if (options->embeds_lit && is_grey)
        store_lump(scene, "RGBLIGHTING", twins.colours);
    if (options->embeds_hdr)
        store_lump(scene, "LIGHTING_E5BGR9", twins.hdr);
    if (options->embeds_lux)
        store_lump(scene, "LIGHTINGDIR", twins.directions);
    if (options->embeds_normals)
        store_lump(scene, "FACENORMALS", normals_lump(run->arena, scene));
    return twins;
}

static bool has_colour(Bytes colours) {
    for (size_t i = 0; i < colours.size; i += 3)
        if (colours.data[i] != colours.data[i + 1] || colours.data[i] != colours.data[i + 2])
            return true;
    return false;
}

// With no entries it has no contents, so that an old one is removed.
static Companion twin_file(Run *run, const char *extension, int version, Bytes entries) {
    if (!entries.size)
        return (Companion){run_output(run, extension)};
    Buffer file = {.arena = run->arena};
    buffer_append(&file, "QLIT", 4);
    buffer_i32(&file, version);
    buffer_append(&file, entries.data, entries.size);
    return (Companion){run_output(run, extension), buffer_bytes(&file)};
}

// Writes up to two files, and returns how many.
static int list_colour_files(const Scene *scene, LightTwins twins, Companion *files) {
    const RadOptions *options = &scene->options;
    Run *run = scene->run;
    const bool has_bytes =
        !options->writes_hdr && (options->only_lit || options->forces_lit ||
                                 (!options->omits_lit && has_colour(twins.colours)));
    files[0] = options->writes_hdr
                   ? twin_file(run, ".lit", LIT_HDR, twins.hdr)
                   : twin_file(run, ".lit", LIT_BYTES, has_bytes ? twins.colours : (Bytes){0});
    // FTEQW takes an ordinary .lit in place of the BSP's HDR lump, but x.hdr in place of that. A
    // picture can have the same name, and is left alone.
    files[1] = twin_file(run, ".hdr", LIT_HDR, has_bytes ? twins.hdr : (Bytes){0});
    Bytes old;
    if (file_read(run->arena, files[1].path, &old) || bytes_start_with(old, "QLIT"))
        return 2;
    if (files[1].contents.size)
        log_warning(run->log, place_in(files[1].path, 0),
                    "this is no file of light, so it is kept, and FTEQW will show the .lit in "
                    "place of the HDR light; rename it");
    return 1;
}

void store_files(Scene *scene, LightTwins twins) {
    Run *run = scene->run;
    const RadOptions *options = &scene->options;
    if (scene->entities_changed)
        scene->bsp.entities = entities_write(run->arena, &scene->entities);
    limits_chart(run, &scene->bsp);
    const bool is_grey = light_channels(scene) == 1;
    Companion files[3];
    int count = twins.colours.size && is_grey ? list_colour_files(scene, twins, files) : 0;
    if (twins.colours.size && (options->writes_lux || !options->only_lit))
        files[count++] = twin_file(run, is_grey ? ".lux" : ".dlit", LIT_BYTES,
                                   options->writes_lux ? twins.directions : (Bytes){0});
    run_checkpoint(run);
    bsp_save(run->log, run_output(run, ".bsp"), &scene->bsp, files, count);
}

static double brightness_sum(const uint8_t *bytes, int luxels, int channels) {
    int sum = 0;
    for (int i = 0; i < luxels; i++, bytes += channels)
        sum += channels == 1 ? bytes[0] : max_int(bytes[0], max_int(bytes[1], bytes[2]));
    return sum;
}

typedef struct {
    const Scene *scene;
    const Lightmap *lightmaps;
    LightChange *changes;
} Comparison;

static void compare_face(void *context, int index, Worker *worker) {
    (void)worker;
    const Comparison *comparison = context;
    const Scene *scene = comparison->scene;
    const Lightmap *lightmap = &comparison->lightmaps[index];
    const BspFace *face = &scene->bsp.faces.at[index];
    const int luxels = luxel_count(&scene->faces.at[index]), channels = light_channels(scene);
    LightChange change = {.luxels = luxels};
    for (int i = 0; i < MAX_FACE_STYLES && face->styles[i] != NO_STYLE; i++) {
        const int64_t offset = face->light_offset + (int64_t)i * channels * luxels;
        if (face->light_offset >= 0 && bytes_hold(scene->bsp.lighting, offset, channels * luxels))
            change.before += brightness_sum(scene->bsp.lighting.data + offset, luxels, channels);
    }
    for (int i = 0; i < lightmap->count; i++)
        change.after += brightness_sum(lightmap->maps[i].rgb, luxels, 3);
    comparison->changes[index] = change;
}

static void add_change(LightChange *sum, LightChange change) {
    *sum = (LightChange){sum->before + change.before, sum->after + change.after,
                         sum->luxels + change.luxels};
}

Relighting store_compare(const Scene *scene, const Lightmap *lightmaps) {
    Comparison comparison = {scene, lightmaps,
                             NEW_RAW(scene->run->arena, LightChange, scene->faces.count)};
    faces_each(scene, scene->run->worker, compare_face, &comparison);
    Relighting result = {.textures =
                             NEW(scene->run->arena, LightChange, scene->textures.count + 1)};
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        const LightChange change = comparison.changes[i];
        add_change(&result.whole, change);
        add_change(&result.textures[face->texture_index], change);
        if (change.before > LIT_BYTE * change.luxels && area_has_room(&face->open)) {
            result.lit += change.luxels;
            result.lost += change.after < DARK_SHARE * change.before ? change.luxels : 0;
        }
    }
    return result;
}
