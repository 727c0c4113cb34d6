// Quake's misc_external_map: a point entity that stands for another map, such as a prefab. It takes
// that map's brushes, with the keys that light them, and its lights join the map beside it.
#include "common/sys/file.h"
#include "csg/csg.h"

typedef struct {
    const CsgJob *job;
    const Entity *keys; // of the misc_external_map
    MapTransform transform;
    MapEntities parts; // the external map's entities
} ExternalMap;

static Vec3 read_scale(const CsgJob *job, const Entity *keys) {
    const char *key = "_external_map_scale";
    Vec3 scale = vec3(1, 1, 1);
    const int count = parse_numbers(entity_value(keys, key), scale.v, 3);
    if (count == 1)
        scale = scale.x != 0 ? vec3(scale.x, scale.x, scale.x) : vec3(1, 1, 1);
    if (count >= 0 && count != 2 && fabs(scale.x * scale.y * scale.z) > 1e-15)
        return scale;
    log_warning(job->log, entity_place(keys, key),
                "%s is ignored; give one number or three, none of them 0", key);
    return vec3(1, 1, 1);
}

static MapTransform read_transform(const CsgJob *job, const Entity *keys) {
    Vec3 angles = entity_vec3(job->log, keys, "_external_map_angles", vec3(0, 0, 0));
    if (vec3_equal(angles, vec3(0, 0, 0)))
        angles.y = entity_number(job->log, keys, "_external_map_angle", 0);
    return (MapTransform){read_scale(job, keys), angles, entity_origin(keys)};
}

static const char *find_map(const CsgJob *job, const Entity *keys) {
    const char *name = entity_value(keys, "_external_map");
    const char *path = *name ? map_find_file(job->arena, keys->place.file, name) : NULL;
    if (!path && *name)
        path = map_find_file(job->arena, keys->place.file, path_name(name));
    if (!path)
        log_error(job->log, entity_place(keys, "_external_map"),
                  "the external map \"%s\" is missing; set _external_map to its path from this map",
                  name);
    return path;
}

// Of a world's keys, those that say how its own faces are lit. The rest, such as the sun, are only
// there to try the prefab by.
static bool is_key_of_faces(const char *key) {
    static const char *const patterns[] = {"_phong~",   "_minlight",    "_minlight_color",
                                           "_mincolor", "_maxlight",    "_shadow~",
                                           "_dirt",     "_lightignore", "_lightcolorscale"};
    for (int i = 0; i < COUNT_OF(patterns); i++)
        if (name_matches(patterns[i], key))
            return true;
    return false;
}

// The importing entity's keys, with those of one part of the map. A group's own keys win, and the
// world's give way.
static const Entity *lighting_keys(const ExternalMap *external, const Entity *part) {
    Arena *arena = external->job->arena;
    const bool is_world = text_alike(entity_class(part), "worldspawn");
    Entity *merged = NEW(arena, Entity, 1);
    merged->place = external->keys->place;
    for (int i = 0; i < external->keys->pairs.count; i++)
        ARRAY_PUSH(arena, &merged->pairs, external->keys->pairs.at[i]);
    bool differs = false;
    for (int i = 0; i < part->pairs.count; i++) {
        const KeyValue *pair = &part->pairs.at[i];
        if (is_world ? is_key_of_faces(pair->key) && !entity_has(merged, pair->key)
                     : is_lighting_key(pair)) {
            entity_set(arena, merged, pair->key, pair->value);
            differs = true;
        }
    }
    return differs ? merged : NULL;
}

static void take_brushes(const ExternalMap *external, MapEntity *entity) {
    for (int e = 0; e < external->parts.count; e++) {
        MapEntity *part = &external->parts.at[e];
        if (!part->brushes.count || entity_int(NULL, &part->keys, "_omitbrushes", 0))
            continue;
        transform_brushes(&external->transform, part);
        const Entity *lighting = lighting_keys(external, &part->keys);
        for (int b = 0; b < part->brushes.count; b++) {
            part->brushes.at[b].lighting_keys = lighting;
            ARRAY_PUSH(external->job->arena, &entity->brushes, part->brushes.at[b]);
        }
    }
}

// A mangle is yaw, pitch upwards, and roll.
static void turn_mangle(const ExternalMap *external, Entity *light, const char *key) {
    if (!entity_has(light, key))
        return;
    const Vec3 mangle = entity_vec3(external->job->log, light, key, vec3(0, 0, 0));
    MapTransform turn = external->transform;
    turn.move = vec3(0, 0, 0);
    const double level = cos_degrees(mangle.y);
    const Vec3 way =
        transform_point(&turn, vec3(level * cos_degrees(mangle.x), level * sin_degrees(mangle.x),
                                    sin_degrees(mangle.y)));
    const double flat = sqrt(way.x * way.x + way.y * way.y);
    const double yaw = flat > 1e-9 ? atan2_degrees(way.y, way.x) : mangle.x + turn.angles.y;
    set_vector(external->job->arena, light, key, vec3(yaw, atan2_degrees(way.z, flat), mangle.z));
}

static Entity *find_target(const ExternalMap *external, const Entity *light) {
    const char *name = entity_value(light, "target");
    for (int i = 0; i < external->parts.count && *name; i++)
        if (text_equal(entity_value(&external->parts.at[i].keys, "targetname"), name))
            return &external->parts.at[i].keys;
    return NULL;
}

// A spotlight's target stays behind, so that two copies of a prefab do not share its name. The
// direction becomes a mangle instead.
static MapEntity placed_light(const ExternalMap *external, const Entity *part) {
    Arena *arena = external->job->arena;
    MapEntity light = {.keys.place = part->place};
    for (int i = 0; i < part->pairs.count; i++)
        ARRAY_PUSH(arena, &light.keys.pairs, part->pairs.at[i]);
    const Entity *target = find_target(external, part);
    if (target) {
        const Vec3 way = vec3_sub(entity_origin(target), entity_origin(part));
        set_vector(arena, &light.keys, "mangle",
                   vec3(atan2_degrees(way.y, way.x),
                        atan2_degrees(way.z, sqrt(way.x * way.x + way.y * way.y)), 0));
        entity_remove(&light.keys, "target");
    }
    turn_mangle(external, &light.keys, "mangle");
    turn_mangle(external, &light.keys, "_mangle");
    turn_mangle(external, &light.keys, "_project_mangle");
    set_vector(arena, &light.keys, "origin",
               transform_point(&external->transform, entity_origin(part)));
    return light;
}

// A sun, or the pattern for a texture's lights, would act on the whole map, once for each copy.
static bool is_local_light(const Entity *keys) {
    static const char *const global[] = {"_sun", "_sunlight2", "_sunlight3"};
    for (int i = 0; i < COUNT_OF(global); i++)
        if (entity_int(NULL, keys, global[i], 0))
            return false;
    return text_starts_alike(entity_class(keys), "light") && !entity_has(keys, "_surface");
}

// `tells` is false for a file whose other entities have been reported before.
static void take_lights(const ExternalMap *external, MapEntities *lights, bool tells) {
    const CsgJob *job = external->job;
    const bool wanted = entity_int(job->log, external->keys, "_external_map_lights", 1) != 0;
    const Entity *first_left = NULL;
    int left = 0;
    for (int i = 0; i < external->parts.count; i++) {
        const Entity *keys = &external->parts.at[i].keys;
        if (external->parts.at[i].has_model || joins_world(job, keys) ||
            class_is_among(keys, (const char *const[]){"worldspawn", "info_null", NULL}))
            continue;
        if (!is_local_light(keys))
            first_left = left++ ? first_left : keys;
        else if (wanted)
            ARRAY_PUSH(job->arena, lights, placed_light(external, keys));
    }
    if (left && tells)
        log_notice(job->log, first_left->place,
                   "this %s%s left out, as an external map gives only its brushes and the lights "
                   "that shine from one place; put what is needed in the main map",
                   entity_class(first_left),
                   left > 1 ? text_print(job->arena, ", and %d more, are", left - 1) : " is");
}

static void import_map(const CsgJob *job, Map *map, MapEntity *entity, MapEntities *lights,
                       NameTable *paths) {
    Entity *keys = &entity->keys;
    const char *classname = entity_value(keys, "_external_map_classname");
    if (!*classname)
        log_error(job->log, keys->place,
                  "nothing says what the imported brushes become; set _external_map_classname, to "
                  "func_detail for one");
    const char *path = find_map(job, keys);
    if (!path || !*classname)
        return;

    const ExternalMap external = {job, keys, read_transform(job, keys),
                                  map_read(job->arena, job->log, map, path)};
    entity_set(job->arena, keys, "classname", classname);
    entity_remove(keys, "origin");
    const int own_brushes = entity->brushes.count, known_paths = paths->names.count;
    take_brushes(&external, entity);
    if (entity->brushes.count == own_brushes)
        log_error(job->log, entity_place(keys, "_external_map"),
                  "the external map %s has no brushes; name one that has", path);
    take_lights(&external, lights, name_table_find(job->arena, paths, path) == known_paths);
}

void external_maps_import(const CsgJob *job, Map *map) {
    MapEntities lights = {0};
    NameTable paths = {0};
    for (int i = 1; i < map->entities.count; i++)
        if (text_alike(entity_class(&map->entities.at[i].keys), "misc_external_map"))
            import_map(job, map, &map->entities.at[i], &lights, &paths);
    for (int i = 0; i < lights.count; i++)
        ARRAY_PUSH(job->arena, &map->entities, lights.at[i]);
}
