// Lights that a texture gives off: copies of a template lamp, or emitters that shine by area.
#include "rad/quake/sources/reading.h"

#include "common/sys/file.h"
#include "rad/radfile.h"

// In units, as ericw-tools has them.
#define DEFAULT_OFFSET 2 // of a copy from its face
#define LEAST_PIECE 8    // a thinner strip gets no copy of its own
#define GLOW_NEAREST 16  // nearer than this, a glowing face grows no brighter

static void add_glow(Reading *reading, const LightEntity *light, int index) {
    Scene *scene = reading->scene;
    const WorldSettings *world = &reading->settings->world;
    const Surface *surface = &scene->surfaces.at[index];
    const Keys keys = light->keys, own = {surface->group, NULL};
    const Shine *shine = &light->lamp.shine;
    const bool is_sky = keys_int(keys, "surface_is_sky", 0) > 0;
    const bool all_ways = keys_int(keys, "surface_spotlight", 1) == 0;
    Vec3f colour = shine->colour;
    if (!light->has_colour)
        colour = is_sky && vec3_greatest(world->sky_glow_colour) > 0
                     ? colour_of_key(world->sky_glow_colour)
                     : texture_mean_colour(surface->texture);
    colour = vec3f_scale(colour, shine->darkens ? 0 : shine->level);

    const double scale = all_ways ? world->glow_sky_scale : world->glow_scale;
    const Emitter emitter = {.power = vec3f_scale(colour, (float)(scale * surface->area)),
                             .nearest = GLOW_NEAREST,
                             .fade = (float)(world->distance_scale *
                                             keys_number(own, "surflight_atten", world->glow_fade)),
                             .setback = all_ways ? (float)world->glow_sky_distance : 0,
                             .spread = keys_int(own, "surflight_rescale", !is_sky) ? 0.5f : 0,
                             .shines_all_ways = all_ways,
                             .style = shine->style,
                             .surface = index};
    emitters_add(scene->run->arena, &reading->sources.emitters, scene, emitter,
                 (EmitQuality)reading->settings->emit_quality, world->glow_chop);
    if (!reading->sources.glows)
        reading->sources.glows = NEW(scene->run->arena, Glow, scene->surfaces.count);
    const double share = keys_number(keys, "surflight_minlight_scale", world->glow_minlight);
    reading->sources.glows[index] = (Glow){true, vec3f_scale(colour, (float)share), shine->style};
}

static void add_copies(Reading *reading, const LightEntity *light, const Surface *surface) {
    const Scene *scene = reading->scene;
    const Vec3 normal = surface->plane.normal;
    const Vec3 before = vec3_step(surface->centre, normal, 0.1);
    // A liquid shines from its dry side alone.
    if (!surface->model && game_texture_is_liquid(scene->run->game, surface->texture->name) &&
        bsp_contents_at(&scene->bsp, 0, 0, before) != CONTENTS_EMPTY)
        return;
    const Keys keys = {light->keys.entity, NULL};
    const double offset = keys_number(keys, "surface_offset", 0);
    const Vec3 lift = vec3_scale(normal, offset != 0 ? offset : DEFAULT_OFFSET);
    LightEntity copy = *light;
    if (keys_int(keys, "surface_spotlight", 0)) {
        copy.lamp.is_spot = true;
        copy.lamp.aim = vec3_narrow(normal);
    }
    Arena scratch = {0};
    Pieces pieces = {0};
    cut_on_grid(&scratch, surface->winding, reading->settings->surface_grid, LEAST_PIECE, &pieces);
    for (int i = 0; i < pieces.count; i++)
        lamps_add(reading, &copy, vec3_add(pieces.at[i].centre, lift));
    arena_free(&scratch);
}

// Returns whether any face has the texture.
static bool add_on_faces(Reading *reading, const LightEntity *light) {
    const Scene *scene = reading->scene;
    const char *texture = keys_text(light->keys, "surface");
    const int group = keys_int(light->keys, "surflight_group", 0);
    const bool by_area =
        keys_int(light->keys, "surface_radiosity", reading->settings->world.glows_by_area) > 0;
    bool found = false;
    for (int i = 0; i < scene->surfaces.count; i++) {
        const Surface *surface = &scene->surfaces.at[i];
        if (!text_alike(surface->texture->name, texture))
            continue;
        found = true;
        if (reading->looks[i].glow_group != group || surface->area < 0.01)
            continue;
        if (by_area)
            add_glow(reading, light, i);
        else
            add_copies(reading, light, surface);
    }
    return found;
}

void surface_light_add(Reading *reading, const LightEntity *light) {
    if (!add_on_faces(reading, light))
        log_warning(light->keys.log, entity_place(light->keys.entity, "_surface"),
                    "no face has the texture %s, so this light is dark; correct its _surface",
                    keys_text(light->keys, "surface"));
}

// A line is a template light with nothing but a colour and a level.
static void add_line(Reading *reading, const RadLine *line) {
    Run *run = reading->scene->run;
    double numbers[4];
    if (parse_numbers(line->value, numbers, 4) != 4) {
        log_warning(run->log, line->place,
                    "this line gives no light; write a texture, red, green, blue and a level");
        return;
    }
    Entity entity = {.place = line->place};
    entity_set(run->arena, &entity, "_surface", line->texture);
    entity_set(run->arena, &entity, "light", line->value);
    const LightEntity light = light_read(reading, &entity);
    add_on_faces(reading, &light);
}

static void add_file(Reading *reading, const char *path) {
    Run *run = reading->scene->run;
    const RadLines lines = rad_file_lines(run->arena, run->log, path);
    for (int i = 0; i < lines.count; i++)
        add_line(reading, &lines.at[i]);
}

void surface_lights_add_files(Reading *reading) {
    Run *run = reading->scene->run;
    const char *shared = file_find(run->arena, "lights.rad");
    const char *own = file_find(run->arena, run_input(run, ".rad"));
    if (shared && !(own && text_equal(own, shared)))
        add_file(reading, shared);
    if (own)
        add_file(reading, own);
    if (reading->settings->lights_file)
        add_file(reading, reading->settings->lights_file);
}
