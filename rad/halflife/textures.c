// Textures: their colours, the info_* entities whose keys are their names, and the .rad files.
#include "common/sys/file.h"
#include "rad/halflife/halflife.h"

#include <stdlib.h>

#define MID_GREY vec3(128, 128, 128)

static double reflected_share(const RadOptions *options, double value) {
    return options->reflect_scale * pow_portable(value / 255, options->reflect_gamma);
}

Vec3f reflectivity_of_colour(const RadOptions *options, Vec3 colour) {
    return vec3_narrow(vec3(reflected_share(options, colour.x), reflected_share(options, colour.y),
                            reflected_share(options, colour.z)));
}

typedef struct {
    const Scene *scene;
    TextureKeys *textures;
    double shares[256]; // of each value of a channel
} ReflectivityJob;

// Holes count as black.
static void measure_texture(void *context, int index, Worker *worker) {
    (void)worker;
    const ReflectivityJob *job = context;
    const Miptex *texture = &job->scene->textures.at[index];
    const int texels = texture->width * texture->height;
    if (!texture->mips[0] || !texels)
        return;
    Vec3 sum;
    texture_sum(texture, job->shares, &sum);
    for (int channel = 0; channel < 3; channel++)
        job->textures[index].reflectivity.v[channel] = (float)(sum.v[channel] / texels);
}

static void measure_textures(Scene *scene, TextureKeys *textures) {
    const Strings missing = scene_load_pixels(scene);
    if (missing.count)
        log_warning(
            scene->run->log, place_in(scene->path, 0),
            "no WAD was found with %s (%d texture%s in all), so bounces and texlights take "
            "it as grey; put the WADs (%s) beside the map, or name their folder with -waddir",
            missing.at[0], missing.count, missing.count == 1 ? "" : "s",
            entity_value(scene_world(scene), "wad"));
    ReflectivityJob job = {scene, textures};
    for (int value = 0; value < 256; value++)
        job.shares[value] = reflected_share(&scene->options, value);
    parallel_for(scene->run->worker, scene->textures.count, measure_texture, &job);
}

// A name that starts with % sets a floor: the number that follows, or full brightness.
static float minlight_of_name(const char *name) {
    if (name[0] != '%' || (name[1] && !char_is_digit(name[1])))
        return -1;
    return name[1] ? (float)clamp_double((double)strtoll(name + 1, NULL, 10), 0, 255) : 255;
}

// One key of an entity whose keys are textures.
typedef struct {
    Log *log;
    const Entity *entity;
    const char *key, *value;
    Place place;
} TextureEntry;

static void read_texlight(TextureEntry entry, TextureKeys *keys) {
    parse_light(entry.log, entry.place, entry.key, entry.value, &keys->emission);
}

static void read_smooth(TextureEntry entry, TextureKeys *keys) {
    keys->smooth = key_within(entry.log, entry.entity, entry.key, keys->smooth, 0, 180);
}

static void read_chop_scale(TextureEntry entry, TextureKeys *keys) {
    const double scale = key_within(entry.log, entry.entity, entry.key, 1, 0, 1e4);
    keys->chop_scale = scale > 0 ? scale : 1;
}

static void read_minlight(TextureEntry entry, TextureKeys *keys) {
    keys->minlight = (float)floor(255 * key_within(entry.log, entry.entity, entry.key, 0, 0, 1));
}

static void read_translucency(TextureEntry entry, TextureKeys *keys) {
    keys->translucency = parse_shares(entry.log, entry.place, entry.key, entry.value);
    if (vec3f_greatest(keys->translucency) > 1) {
        log_warning(entry.log, entry.place, "%s lets through more than all light; give 0 to 1",
                    entry.key);
        keys->translucency = grey(0);
    }
}

static void read_angular_fade(TextureEntry entry, TextureKeys *keys) {
    double values[2] = {1, 1};
    if (parse_numbers(entry.value, values, 2) < 1 || min_double(values[0], values[1]) < 0 ||
        max_double(values[0], values[1]) > 1e4) {
        log_warning(entry.log, entry.place,
                    "%s is \"%s\"; write a power, and perhaps a scale, neither negative", entry.key,
                    entry.value);
        return;
    }
    keys->fade_power = (float)values[0];
    keys->fade_scale = (float)(values[1] * (1 + values[0]) / 2);
}

static const struct {
    const char *classname;
    void (*read)(TextureEntry entry, TextureKeys *keys);
} tables[] = {
    {"info_texlights", read_texlight},       {"info_smoothvalue", read_smooth},
    {"info_chopscale", read_chop_scale},     {"info_minlights", read_minlight},
    {"info_translucent", read_translucency}, {"info_angularfade", read_angular_fade},
};

static void read_table(const Scene *scene, TextureKeys *keys, const Entity *entity, int table) {
    const Miptexes *textures = &scene->textures;
    for (int i = 0; i < entity->pairs.count; i++) {
        const KeyValue *pair = &entity->pairs.at[i];
        if (text_equal(pair->key, "classname") || text_equal(pair->key, "origin"))
            continue;
        const TextureEntry entry = {scene->run->log, entity, pair->key, pair->value,
                                    entity_place(entity, pair->key)};
        for (int texture = 0; texture < textures->count; texture++)
            if (text_alike(textures->at[texture].name, pair->key))
                tables[table].read(entry, &keys[texture]);
    }
}

static bool take_light_alike(const TextureKeys *a, const TextureKeys *b) {
    return vec3f_equal(a->translucency, b->translucency) && a->fade_power == b->fade_power &&
           a->fade_scale == b->fade_scale;
}

// In the map's folder, the program's, then the working folder.
static const char *find_nearby(const Scene *scene, const char *name) {
    Arena *arena = scene->run->arena;
    const char *folders[] = {path_folder(arena, scene->path), program_folder(arena), "."};
    const char *found = NULL;
    for (int i = 0; i < COUNT_OF(folders) && !found; i++)
        if (folders[i])
            found = file_find(arena, path_join(arena, folders[i], name));
    return found;
}

static const char *find_extra(const Scene *scene, const char *given) {
    Arena *arena = scene->run->arena;
    const char *spellings[] = {given, text_print(arena, "%s.rad", given)};
    const char *found = NULL;
    for (int i = 0; i < COUNT_OF(spellings) && !found; i++)
        found = file_find(arena, spellings[i]);
    for (int i = 0; i < COUNT_OF(spellings) && !found; i++)
        found = find_nearby(scene, path_name(spellings[i]));
    if (!found)
        log_warning(scene->run->log, NOWHERE,
                    "-lights names %s, which is not there, so its textures give no light; correct "
                    "the path",
                    given);
    return found;
}

// Each file overrides those before it.
static void read_rad_files(Scene *scene, TextureKeys *keys) {
    const char *extra = scene->options.lights_file;
    const char *paths[3] = {find_nearby(scene, "lights.rad"),
                            file_find(scene->run->arena, run_input(scene->run, ".rad"))};
    paths[2] = extra ? find_extra(scene, extra) : NULL;
    for (int file = 0; file < COUNT_OF(paths); file++) {
        const RadLines lines = paths[file] ? rad_file_read(scene, paths[file]) : (RadLines){0};
        for (int number = 0; number < lines.count; number++) {
            const RadLine *line = &lines.at[number];
            Vec3f colour;
            if (!parse_light(scene->run->log, line->place, line->texture, line->value, &colour))
                continue;
            for (int i = 0; i < scene->textures.count; i++)
                if (text_alike(scene->textures.at[i].name, line->texture))
                    keys[i].emission = colour;
        }
    }
}

const TextureKeys *read_texture_keys(Scene *scene) {
    const int count = scene->textures.count + 1;
    TextureKeys *keys = NEW(scene->run->arena, TextureKeys, count);
    const TextureKeys plain = {.reflectivity = reflectivity_of_colour(&scene->options, MID_GREY),
                               .smooth = scene->options.smooth,
                               .chop_scale = 1,
                               .minlight = -1,
                               .fade_power = 1,
                               .fade_scale = 1};
    for (int i = 0; i < count; i++)
        keys[i] = plain;
    for (int i = 0; i < scene->textures.count; i++)
        keys[i].minlight = minlight_of_name(scene->textures.at[i].name);
    if (!scene->options.no_textures)
        measure_textures(scene, keys);

    for (int i = 0; i < scene->entities.count; i++)
        for (int table = 0; table < COUNT_OF(tables); table++)
            if (entity_is(&scene->entities.at[i], tables[table].classname))
                read_table(scene, keys, &scene->entities.at[i], table);

    read_rad_files(scene, keys);

    // A family is numbered as its first member.
    for (int i = 0; i < count; i++)
        while (keys[i].family < i && !take_light_alike(&keys[i], &keys[keys[i].family]))
            keys[i].family++;
    return keys;
}
