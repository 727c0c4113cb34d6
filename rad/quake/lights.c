// Quake's light entities and their keys. Each becomes a point or a spot, a sun, a dome, or a
// template for the faces of one texture.
#include "common/sys/file.h"
#include "rad/quake/quake.h"

#define DEFAULT_LEVEL 300
#define DEFAULT_CONE 40

enum { DEFAULT_COPIES = 16, MAX_COPIES = 4096 };

// In units, as ericw-tools has them.
#define DEFAULT_OFFSET 2 // of a copy from its face
#define LEAST_PIECE 8    // a thinner strip gets no copy of its own
#define GLOW_NEAREST 16  // nearer than this, a glowing face grows no brighter

typedef struct {
    QuakeKeys keys;
    Light light;
    LightPlacement placement;
    bool has_colour;
} LightEntity;

// Light is summed over the points first, then the suns, then the emitters.
typedef struct {
    Scene *scene;
    LightSet points, suns, emitters;
} LightReader;

// A negative level darkens.
static void set_brightness(Light *light, double level, Vec3 colour) {
    light->level = (float)fabs(level);
    light->effect = level < 0 ? LIGHT_SUBTRACTS : LIGHT_ADDS;
    light->colour = vec3f_scale(colour_of_key(colour), level < 0 ? -1 : 1);
}

// `light` is a level, a colour, or a colour and then a level.
static void read_brightness(LightEntity *entity) {
    const QuakeKeys keys = entity->keys;
    double numbers[4], level = DEFAULT_LEVEL;
    Vec3 colour = vec3(1, 1, 1);
    const int count = parse_numbers(keys_text(keys, "light"), numbers, 4);
    if (count >= 3)
        colour = vec3(numbers[0], numbers[1], numbers[2]);
    if (count != 3)
        level = count == 4 ? clamp_double(numbers[3], -LARGEST_VALUE, LARGEST_VALUE)
                           : keys_number(keys, "light", DEFAULT_LEVEL);
    entity->has_colour = count >= 3 || keys_find(keys, "color");
    set_brightness(&entity->light, level, keys_vec3(keys, "color", colour));
}

static void read_style_and_dirt(Light *light, QuakeKeys keys, const RadOptions *options) {
    const double share = keys_number(keys, "anglescale", keys_number(keys, "anglesense", -1));
    light->angle_share = (float)(share < 0 || share > 1 ? options->angle_share : share);
    light->style = keys_int(keys, "style", 0);
    if (light->style < 0 || light->style >= NO_STYLE) {
        log_warning(keys.log, entity_place(keys.entity, "style"),
                    "there is no style %d, so 0 is used; give one from 0 to 63", light->style);
        light->style = 0;
    }
    light->dirt = (DirtRule){switch_or(keys_int(keys, "dirt", 0), options->dirt > 0),
                             (float)keys_number(keys, "dirtscale", 0),
                             (float)keys_number(keys, "dirtgain", 0)};
    if (keys_find(keys, "dirt_off_radius") && keys_find(keys, "dirt_on_radius")) {
        light->dirt.off_radius = (float)keys_number(keys, "dirt_off_radius", 0);
        light->dirt.on_radius =
            max_float((float)keys_number(keys, "dirt_on_radius", 0), light->dirt.off_radius + 1);
    }
}

static Falloff read_delay(Light *light, QuakeKeys keys) {
    static const char *const names[] = {"linear",   "inverse",  "inverse2",
                                        "infinite", "localmin", "inverse2a"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (text_alike(keys_text(keys, "delay"), names[i]))
            return (Falloff)i;
    const int delay = keys_int(keys, "delay", 0);
    if (delay >= 0 && delay < COUNT_OF(names))
        return (Falloff)delay;
    log_warning(keys.log, entity_place(keys.entity, "delay"),
                "there is no delay %d, so the light is dark; give one from 0 to 5", delay);
    light->level = 0;
    return FALLOFF_LINEAR;
}

static void read_falloff(Light *light, QuakeKeys keys, const RadOptions *options) {
    light->falloff = read_delay(light, keys);
    const double wait = keys_number(keys, "wait", 1);
    light->fade = (float)((wait > 0 ? wait : 1) * options->distance_scale);
    const double reach = keys_number(keys, "falloff", 0);
    if (reach > 0 && light->falloff == FALLOFF_LINEAR)
        light->fade = (float)(light->level / max_double(reach, 0.01));
    else if (reach > 0)
        log_warning(keys.log, entity_place(keys.entity, "_falloff"),
                    "_falloff works only with delay 0, and is ignored; use wait instead");
}

static const Entity *find_target(const Scene *scene, const Entity *entity) {
    const char *name = entity_value(entity, "target");
    for (int i = 0; name[0] && i < scene->entities.count; i++)
        if (text_alike(entity_value(&scene->entities.at[i], "targetname"), name))
            return &scene->entities.at[i];
    return NULL;
}

static void read_cone(Light *light, QuakeKeys keys, bool has_target) {
    const Vec3 mangle = keys_vec3(keys, "mangle", vec3(0, 0, 0));
    light->kind = has_target || keys_find(keys, "mangle") ? LIGHT_SPOT : LIGHT_POINT;
    light->axis = vec3_narrow(vec3_of_angles(mangle.x, mangle.y));
    double outer =
        keys_find(keys, "cone") ? 2 * keys_number(keys, "cone", 0) : keys_number(keys, "angle", 0);
    outer = outer != 0 ? outer : DEFAULT_CONE;
    const double inner = keys_number(keys, "softangle", 0);
    light->cone_outer = (float)cos_degrees(outer / 2);
    light->cone_inner = (float)cos_degrees((inner <= 0 || inner > outer ? outer : inner) / 2);
}

static const Miptex *find_texture(const Scene *scene, const char *name) {
    for (int i = 0; i < scene->textures.count; i++) {
        const Miptex *texture = &scene->textures.at[i];
        if (text_alike(texture->name, name) && texture->mips[0] && texture->width &&
            texture->height)
            return texture;
    }
    return NULL;
}

static const Projection *read_projection(const Scene *scene, QuakeKeys keys) {
    const KeyValue *name = keys_find(keys, "project_texture");
    const Miptex *texture = name ? find_texture(scene, name->value) : NULL;
    if (name && !texture)
        log_warning(keys.log, entity_place(keys.entity, name->key),
                    "the BSP has no texture %s to project; put it on a face somewhere",
                    name->value);
    if (!texture)
        return NULL;
    const Vec3 angles = keys_vec3(keys, "angles", vec3(0, 0, 0));
    const Vec3 mangle = keys_vec3(keys, "project_mangle",
                                  keys_vec3(keys, "mangle", vec3(angles.y, -angles.x, angles.z)));
    const double half = clamp_double(keys_number(keys, "project_fov", 90), 1, 179) / 2;
    // The angle spans the texture's longer side.
    const double zoom =
        cos_degrees(half) / sin_degrees(half) * max_int(texture->width, texture->height);
    const Vec3 right = vec3_of_angles(mangle.x - 90, 0),
               up = vec3_of_angles(mangle.x, mangle.y + 90);
    const double cosine = cos_degrees(mangle.z), sine = sin_degrees(mangle.z);
    Projection *projection = NEW(scene->run->arena, Projection, 1);
    projection->forward = vec3_narrow(vec3_of_angles(mangle.x, mangle.y));
    projection->right = vec3_narrow(
        vec3_scale(vec3_step(vec3_scale(right, cosine), up, -sine), zoom / texture->width));
    projection->up = vec3_narrow(
        vec3_scale(vec3_step(vec3_scale(up, cosine), right, sine), zoom / texture->height));
    projection->texture = texture;
    miptex_colours(texture, projection->colours);
    return projection;
}

static LightPlacement read_placement(const Scene *scene, QuakeKeys keys, const Light *light,
                                     const Entity *target) {
    LightPlacement placement = {.radius = max_double(keys_number(keys, "deviance", 0), 0),
                                .copies = 1,
                                .has_target = target != NULL,
                                .place = keys.entity->place};
    const int copies = keys_int(keys, "samples", 0);
    if (placement.radius > 0)
        placement.copies = copies > 0 ? min_int(copies, MAX_COPIES) : DEFAULT_COPIES;
    if (placement.radius > 0 && copies > MAX_COPIES)
        log_notice(keys.log, entity_place(keys.entity, "_samples"),
                   "_samples is %d, and is taken as %d; give no more than that", copies,
                   MAX_COPIES);
    placement.leaves_walls = keys_int(keys, "nonudge", 0) <= 0 &&
                             light->channels == DEFAULT_CHANNEL &&
                             light->shadow_channels == DEFAULT_CHANNEL;
    if (target)
        placement.target = keys_vec3((QuakeKeys){target}, "origin", vec3(0, 0, 0));
    placement.fades_past_target = scene->options.spot_auto_falloff > 0 &&
                                  light->falloff == FALLOFF_LINEAR && !keys_find(keys, "falloff");
    return placement;
}

static LightEntity read_light(const Scene *scene, const Entity *source) {
    const QuakeKeys keys = {source, scene->run->log};
    const Entity *target = find_target(scene, source);
    LightEntity entity = {keys, light_of_kind(LIGHT_POINT)};
    Light *light = &entity.light;
    read_brightness(&entity);
    read_style_and_dirt(light, keys, &scene->options);
    read_falloff(light, keys, &scene->options);
    read_cone(light, keys, target != NULL);
    light->bounce_scale = (float)max_double(keys_number(keys, "bouncescale", 1), 0);
    light->bleeds = keys_int(keys, "bleed", 0) > 0;
    light->channels = (uint32_t)keys_int(keys, "light_channel_mask", DEFAULT_CHANNEL);
    light->shadow_channels = (uint32_t)keys_int(keys, "shadow_channel_mask", (int)light->channels);
    light->projection = read_projection(scene, keys);
    entity.placement = read_placement(scene, keys, light, target);
    return entity;
}

static void add_point(LightReader *reader, const LightEntity *entity, Vec3 origin) {
    Light light = entity->light;
    if (light.falloff == FALLOFF_FLAT)
        light.effect = LIGHT_RAISES;
    lights_add_point(reader->scene, &reader->points, light, origin, &entity->placement);
}

static Light plain_sun(float angle_share, bool takes_dirt) {
    Light sun = light_of_kind(LIGHT_SUN);
    sun.falloff = FALLOFF_NONE;
    sun.leaf = SKY_LEAVES;
    sun.angle_share = angle_share;
    sun.dirt.applies = takes_dirt;
    return sun;
}

static Light world_sun(const RadOptions *options, const SunOptions *given, int dirt) {
    Light sun = plain_sun((float)options->angle_share, switch_or(dirt, options->dirt > 0));
    set_brightness(&sun, given->level, given->colour);
    return sun;
}

static void add_world_suns(LightReader *reader) {
    const Scene *scene = reader->scene;
    const RadOptions *options = &scene->options;
    const SunOptions *const suns[] = {&options->sun, &options->second_sun};
    for (int i = 0; i < COUNT_OF(suns); i++)
        lights_add_sun(scene, &reader->suns, world_sun(options, suns[i], options->sun_dirt),
                       vec3_of_angles(suns[i]->mangle.x, suns[i]->mangle.y), options->penumbra);
    lights_add_dome(scene, &reader->suns,
                    world_sun(options, &options->upper_dome, options->dome_dirt), 1);
    lights_add_dome(scene, &reader->suns,
                    world_sun(options, &options->lower_dome, options->dome_dirt), -1);
}

// For a light with _sun, _sunlight2 or _sunlight3.
static void add_sun(LightReader *reader, const LightEntity *entity) {
    const QuakeKeys keys = entity->keys;
    const Light *light = &entity->light;
    Light sun = plain_sun(light->angle_share, light->dirt.applies);
    sun.level = light->level;
    sun.colour = light->colour;
    sun.effect = light->effect;
    sun.style = light->style;
    sun.bounce_scale = light->bounce_scale;
    sun.sky_texture = keys_find(keys, "suntexture") ? keys_text(keys, "suntexture") : NULL;
    if (keys_int(keys, "sun", 0) <= 0) {
        lights_add_dome(reader->scene, &reader->suns, sun,
                        keys_int(keys, "sunlight2", 0) > 0 ? 1 : -1);
        return;
    }
    const Vec3 origin = keys_vec3(keys, "origin", vec3(0, 0, 0));
    Vec3 travel = vec3_widen(light->axis);
    if (entity->placement.has_target) {
        travel = vec3_sub(entity->placement.target, origin);
    } else if (light->kind != LIGHT_SPOT) {
        log_warning(keys.log, keys.entity->place,
                    "this sun has no direction, so it shines towards (0 0 0); give it a mangle or "
                    "a target");
        travel = vec3_neg(origin);
    }
    lights_add_sun(reader->scene, &reader->suns, sun,
                   vec3_length(travel) > 0 ? travel : vec3(0, 0, -1), entity->placement.radius);
}

// The style that a face's entity or group gives its glow: by number, or by the name of a light.
static int glow_style(const Scene *scene, QuakeKeys own, int fallback) {
    const KeyValue *name = keys_find(own, "surflight_targetname");
    for (int i = 0; name && i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity_is_light(entity) && text_equal(entity_value(entity, "targetname"), name->value))
            return clamp_int(entity_int(NULL, entity, "style", 0), 0, NO_STYLE - 1);
    }
    return clamp_int(keys_int(own, "surflight_style", fallback), 0, NO_STYLE - 1);
}

// What a face shines with by area. The keys of its entity or group override the light's.
static StyledLight glow_of(const Scene *scene, const LightEntity *entity, const LitFace *face) {
    const RadOptions *options = &scene->options;
    const QuakeKeys own = {face->group, NULL};
    const Light *light = &entity->light;
    Vec3f colour = light->colour;
    if (keys_find(own, "surflight_color"))
        colour = colour_of_key(keys_vec3(own, "surflight_color", vec3(1, 1, 1)));
    else if (!entity->has_colour)
        colour = keys_int(entity->keys, "surface_is_sky", 0) > 0 &&
                         vec3_greatest(options->sky_glow_colour) > 0
                     ? colour_of_key(options->sky_glow_colour)
                     : texture_mean_colour(face->texture);
    return (StyledLight){glow_style(scene, own, light->style),
                         vec3f_scale(colour, light->effect == LIGHT_SUBTRACTS ? 0 : light->level)};
}

// A face that shines by area has that light on itself too, and reflects none.
static void make_glow(Scene *scene, const LightEntity *entity, const LitFace *face) {
    const double share = keys_number(
        (QuakeKeys){face->group}, "surflight_minlight_scale",
        keys_number(entity->keys, "surflight_minlight_scale", scene->options.glow_minlight));
    Material *material = &scene->materials[face->index];
    material->glow = glow_of(scene, entity, face);
    material->glow.light = vec3f_scale(material->glow.light, (float)share);
    material->glow_effect = LIGHT_RAISES;
    material->reflectivity = grey(0);
}

static void add_emitter(LightReader *reader, const LightEntity *entity, const Surface *surface) {
    Scene *scene = reader->scene;
    const RadOptions *options = &scene->options;
    const LitFace *face = &scene->faces.at[surface->face];
    const QuakeKeys keys = entity->keys, own = {face->group, NULL};
    const bool is_sky = keys_int(keys, "surface_is_sky", 0) > 0;
    const bool all_ways = keys_int(keys, "surface_spotlight", 1) == 0;
    const StyledLight glow = glow_of(scene, entity, face);

    Light emitter = light_of_kind(LIGHT_EMITTER);
    const double scale = all_ways ? options->glow_sky_scale : options->glow_scale;
    emitter.colour = vec3f_scale(glow.light, (float)(scale * surface->area));
    emitter.near = GLOW_NEAREST;
    emitter.fade = (float)(options->distance_scale *
                           keys_number(own, "surflight_atten",
                                       keys_number(keys, "surflight_atten", options->glow_fade)));
    emitter.setback = all_ways ? (float)options->glow_sky_distance : 0;
    emitter.angle_share = keys_int(own, "surflight_rescale", !is_sky) ? 0.5f : 1;
    emitter.shines_all_ways = all_ways;
    emitter.style = glow.style;
    emitter.bounce_scale = entity->light.bounce_scale;
    emitters_add(scene->run->arena, scene, &reader->emitters, emitter, surface,
                 (EmitQuality)options->emit_quality, options->glow_chop);
}

static void add_copies(LightReader *reader, const LightEntity *light, const Surface *surface) {
    const Scene *scene = reader->scene;
    const LitFace *face = &scene->faces.at[surface->face];
    const Vec3 normal = face->plane.normal;
    const Vec3 before = vec3_step(surface->centre, normal, 0.1);
    // A liquid shines from its dry side alone.
    if (!face->model && game_texture_is_liquid(scene->run->game, face->texture->name) &&
        bsp_contents_at(&scene->bsp, 0, 0, before) != CONTENTS_EMPTY)
        return;
    const QuakeKeys keys = {light->keys.entity, NULL};
    const double offset = keys_number(keys, "surface_offset", 0);
    const Vec3 lift = vec3_scale(normal, offset != 0 ? offset : DEFAULT_OFFSET);
    LightEntity copy = *light;
    if (keys_int(keys, "surface_spotlight", 0)) {
        copy.light.kind = LIGHT_SPOT;
        copy.light.axis = vec3_narrow(normal);
    }
    Arena scratch = {0};
    FacePieces pieces = {0};
    cut_on_world_grid(&scratch, surface->winding, reader->scene->options.surface_grid, LEAST_PIECE,
                      &pieces);
    for (int i = 0; i < pieces.count; i++)
        add_point(reader, &copy, vec3_add(pieces.at[i].centre, lift));
    arena_free(&scratch);
}

// Returns whether any face has the texture.
static bool add_on_faces(LightReader *reader, const LightEntity *light) {
    const Scene *scene = reader->scene;
    const char *texture = keys_text(light->keys, "surface");
    const int group = keys_int(light->keys, "surflight_group", 0);
    const bool by_area =
        keys_int(light->keys, "surface_radiosity", reader->scene->options.glows_by_area) > 0;
    Arena scratch = {0};
    bool found = false, *shines = NEW(&scratch, bool, scene->faces.count);
    for (int i = 0; i < scene->faces.count; i++) {
        const bool has_texture = text_alike(scene->faces.at[i].texture->name, texture);
        found |= has_texture;
        shines[i] = has_texture && material_of(scene, i)->light_group == group;
        if (shines[i] && by_area)
            make_glow(reader->scene, light, &scene->faces.at[i]);
    }
    const Surfaces surfaces = surfaces_find(&scratch, scene, shines);
    for (int i = 0; i < surfaces.list.count; i++)
        (by_area ? add_emitter : add_copies)(reader, light, &surfaces.list.at[i]);
    arena_free(&scratch);
    return found;
}

static void add_surface_light(LightReader *reader, const LightEntity *light) {
    if (!add_on_faces(reader, light))
        log_warning(light->keys.log, entity_place(light->keys.entity, "_surface"),
                    "no face has the texture %s, so this light is dark; correct its _surface",
                    keys_text(light->keys, "surface"));
}

// A line is a template light with nothing but a colour and a level.
static void add_line(LightReader *reader, const RadLine *line) {
    Run *run = reader->scene->run;
    double numbers[4];
    if (parse_numbers(line->value, numbers, 4) != 4) {
        log_warning(run->log, line->place,
                    "this line gives no light; write a texture, red, green, blue and a level");
        return;
    }
    Entity entity = {.place = line->place};
    entity_set(run->arena, &entity, "_surface", line->texture);
    entity_set(run->arena, &entity, "light", line->value);
    const LightEntity light = read_light(reader->scene, &entity);
    add_on_faces(reader, &light);
}

// The files add up.
static void add_rad_files(LightReader *reader) {
    Run *run = reader->scene->run;
    const char *shared = file_find(run->arena, "lights.rad");
    const char *own = file_find(run->arena, run_input(run, ".rad"));
    const char *paths[] = {shared && own && text_equal(own, shared) ? NULL : shared, own,
                           reader->scene->options.lights_file};
    for (int file = 0; file < COUNT_OF(paths); file++) {
        const RadLines lines =
            paths[file] ? rad_file_read(reader->scene, paths[file]) : (RadLines){0};
        for (int i = 0; i < lines.count; i++)
            add_line(reader, &lines.at[i]);
    }
}

static void add_entity(LightReader *reader, const Entity *source) {
    const LightEntity entity = read_light(reader->scene, source);
    const QuakeKeys keys = entity.keys;
    if (keys_int(keys, "nostaticlight", 0) > 0 || keys_find(keys, "switchableshadow_target"))
        return;
    if (keys_find(keys, "surface"))
        add_surface_light(reader, &entity);
    else if (keys_int(keys, "sun", 0) > 0 || keys_int(keys, "sunlight2", 0) > 0 ||
             keys_int(keys, "sunlight3", 0) > 0)
        add_sun(reader, &entity);
    else
        add_point(reader, &entity, keys_vec3(keys, "origin", vec3(0, 0, 0)));
}

// The game switches a style only through a light entity.
static void check_glow_name(const Scene *scene, const Entity *owner) {
    const QuakeKeys keys = {owner};
    const KeyValue *name = keys_find(keys, "surflight_targetname");
    const Entity *named = name ? entities_find(&scene->entities, "targetname", name->value) : NULL;
    if (name && !(named && entity_is_light(named)))
        log_warning(scene->run->log, entity_place(owner, name->key),
                    "no light is named \"%s\", so nothing can switch this glow; add one, with "
                    "_nostaticlight 1",
                    name->value);
}

void quake_read_lights(Scene *scene, Lights *lights) {
    Run *run = scene->run;
    LightReader reader = {scene};
    for (int i = 0; i < scene->entities.count && !scene->options.no_lights; i++)
        if (entity_is_light(&scene->entities.at[i]))
            add_entity(&reader, &scene->entities.at[i]);
    for (int i = 0; i < scene->bsp.models.count; i++)
        check_glow_name(scene, scene->models[i].entity);
    for (int i = 0; i < scene->side.groups.count; i++)
        check_glow_name(scene, &scene->side.groups.at[i]);
    add_rad_files(&reader);
    add_world_suns(&reader);
    log_info(run->log, "faces %d, lights %d, suns %d", scene->faces.count,
             reader.points.lights.count, reader.suns.lights.count);
    run_tally(run, "lights", reader.points.lights.count, MAX_LIGHTS);

    lights->by_sample = reader.points;
    const LightArray rest[] = {reader.suns.lights, reader.emitters.lights};
    for (int kind = 0; kind < COUNT_OF(rest); kind++)
        for (int i = 0; i < rest[kind].count; i++)
            light_set_add(run->arena, &lights->by_sample, rest[kind].at[i]);
}
