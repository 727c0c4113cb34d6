// Textures: their colours, and the info_* entities whose keys are texture names.
#include "rad/halflife/level/level.h"

#include <stdlib.h>

#define MID_GREY vec3(128, 128, 128)

static double reflected_share(const HalflifeSettings *settings, double value) {
    return settings->reflect_scale * pow_portable(value / 255, settings->reflect_gamma);
}

Vec3f reflectivity_of_colour(const HalflifeSettings *settings, Vec3 colour) {
    return vec3_narrow(vec3(reflected_share(settings, colour.x),
                            reflected_share(settings, colour.y),
                            reflected_share(settings, colour.z)));
}

typedef struct {
    Level *level;
    double shares[256]; // of each value of a channel
} Colouring;

static void measure_texture(void *context, int index, Worker *worker) {
    (void)worker;
    const Colouring *colouring = context;
    const Miptex *texture = &colouring->level->scene->textures.at[index];
    const int texels = texture->width * texture->height;
    if (!texture->mips[0] || !texels)
        return;
    int uses[256] = {0};
    for (int i = 0; i < texels; i++)
        uses[texture->mips[0][i]]++;
    if (texture_has_holes(texture))
        uses[CLEAR_TEXEL] = 0;
    uint8_t colours[256][3];
    miptex_colours(texture, colours);
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0;
        for (int i = 0; i < 256; i++)
            sum += uses[i] * colouring->shares[colours[i][channel]];
        colouring->level->materials[index].reflectivity.v[channel] = (float)(sum / texels);
    }
}

static void measure_textures(Level *level) {
    const Strings missing = scene_load_pixels(level->scene);
    if (missing.count)
        log_warning(
            level->run->log, place_in(level->scene->path, 0),
            "no WAD was found with %s (%d texture%s in all), so bounces and texlights take "
            "it as grey; put the WADs (%s) beside the map, or name their folder with -waddir",
            missing.at[0], missing.count, missing.count == 1 ? "" : "s",
            entity_value(scene_world(level->scene), "wad"));
    Colouring colouring = {level};
    for (int value = 0; value < 256; value++)
        colouring.shares[value] = reflected_share(&level->settings, value);
    parallel_for(level->run->worker, level->scene->textures.count, measure_texture, &colouring);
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
} Entry;

static void read_texlight(Entry entry, Material *material) {
    parse_light(entry.log, entry.place, entry.key, entry.value, &material->emission);
}

static void read_smooth(Entry entry, Material *material) {
    material->smooth = key_within(entry.log, entry.entity, entry.key, material->smooth, 0, 180);
}

static void read_chop_scale(Entry entry, Material *material) {
    const double scale = key_within(entry.log, entry.entity, entry.key, 1, 0, 1e4);
    material->chop_scale = scale > 0 ? scale : 1;
}

static void read_minlight(Entry entry, Material *material) {
    material->minlight =
        (float)floor(255 * key_within(entry.log, entry.entity, entry.key, 0, 0, 1));
}

static void read_translucency(Entry entry, Material *material) {
    material->translucency = parse_shares(entry.log, entry.place, entry.key, entry.value);
    if (vec3f_greatest(material->translucency) > 1) {
        log_warning(entry.log, entry.place, "%s lets through more than all light; give 0 to 1",
                    entry.key);
        material->translucency = grey(0);
    }
}

static void read_angular_fade(Entry entry, Material *material) {
    double values[2] = {1, 1};
    if (parse_numbers(entry.value, values, 2) < 1 || min_double(values[0], values[1]) < 0 ||
        max_double(values[0], values[1]) > 1e4) {
        log_warning(entry.log, entry.place,
                    "%s is \"%s\"; write a power, and perhaps a scale, neither negative", entry.key,
                    entry.value);
        return;
    }
    material->fade_power = (float)values[0];
    material->fade_scale = (float)(values[1] * (1 + values[0]) / 2);
}

static const struct {
    const char *classname;
    void (*read)(Entry entry, Material *material);
} tables[] = {
    {"info_texlights", read_texlight},       {"info_smoothvalue", read_smooth},
    {"info_chopscale", read_chop_scale},     {"info_minlights", read_minlight},
    {"info_translucent", read_translucency}, {"info_angularfade", read_angular_fade},
};

static void read_table(Level *level, const Entity *entity, int table) {
    const Miptexes *textures = &level->scene->textures;
    for (int i = 0; i < entity->pairs.count; i++) {
        const KeyValue *pair = &entity->pairs.at[i];
        if (text_equal(pair->key, "classname") || text_equal(pair->key, "origin"))
            continue;
        const Entry entry = {level->run->log, entity, pair->key, pair->value,
                             entity_place(entity, pair->key)};
        for (int texture = 0; texture < textures->count; texture++)
            if (text_alike(textures->at[texture].name, pair->key))
                tables[table].read(entry, &level->materials[texture]);
    }
}

static bool take_light_alike(const Material *a, const Material *b) {
    return vec3f_equal(a->translucency, b->translucency) && a->fade_power == b->fade_power &&
           a->fade_scale == b->fade_scale;
}

void read_materials(Level *level) {
    const Scene *scene = level->scene;
    const int count = scene->textures.count + 1;
    Material *materials = level->materials = NEW(level->run->arena, Material, count);
    const Material plain = {.reflectivity = reflectivity_of_colour(&level->settings, MID_GREY),
                            .smooth = level->settings.smooth,
                            .chop_scale = 1,
                            .minlight = -1,
                            .fade_power = 1,
                            .fade_scale = 1};
    for (int i = 0; i < count; i++)
        materials[i] = plain;
    for (int i = 0; i < scene->textures.count; i++)
        materials[i].minlight = minlight_of_name(scene->textures.at[i].name);
    if (!level->settings.no_textures)
        measure_textures(level);

    for (int i = 0; i < scene->entities.count; i++)
        for (int table = 0; table < COUNT_OF(tables); table++)
            if (entity_is(&scene->entities.at[i], tables[table].classname))
                read_table(level, &scene->entities.at[i], table);

    // A family is numbered as its first member.
    for (int i = 0; i < count; i++) {
        while (materials[i].family < i &&
               !take_light_alike(&materials[i], &materials[materials[i].family]))
            materials[i].family++;
        level->has_fading |= material_fades(&materials[i]);
        level->has_translucency |= !is_black(materials[i].translucency);
    }
}

double chop_of(const Level *level, int index, double chop) {
    const Surface *surface = &level->scene->surfaces.at[index];
    chop *= material_of(level, index)->chop_scale;
    if (level->settings.chop_follows_scale) {
        const double s = vec3_length(vec3_cross(surface->axes[0], surface->plane.normal));
        const double t = vec3_length(vec3_cross(surface->axes[1], surface->plane.normal));
        chop /= LUXEL_SIZE * sqrt(max_double(s * t, 1e-12));
    }
    return max_double(chop, 1);
}
