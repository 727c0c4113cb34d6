#include "csg/entity/external.h"

#include "common/sys/file.h"
#include "csg/map/transform.h"

static Vec3 read_scale(const Job *job, const Entity *keys) {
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

static Transform read_transform(const Job *job, const Entity *keys) {
    Vec3 angles = entity_vec3(job->log, keys, "_external_map_angles", vec3(0, 0, 0));
    if (vec3_equal(angles, vec3(0, 0, 0)))
        angles.y = entity_number(job->log, keys, "_external_map_angle", 0);
    return (Transform){read_scale(job, keys), angles, origin_of(keys)};
}

static const char *find_map(const Job *job, const Entity *keys) {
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

static void import(const Job *job, Map *map, MapEntity *entity) {
    Entity *keys = &entity->keys;
    const char *classname = entity_value(keys, "_external_map_classname");
    if (!*classname)
        log_error(job->log, keys->place,
                  "nothing says what the imported brushes become; set _external_map_classname, to "
                  "func_detail for one");
    const char *path = find_map(job, keys);
    if (!path || !*classname)
        return;

    const MapEntities parts = map_read(job->arena, job->log, map, path);
    MapEntity imported = {0};
    for (int e = 0; e < parts.count; e++)
        for (int b = 0; b < parts.at[e].brushes.count; b++)
            if (!entity_int(NULL, &parts.at[e].keys, "_omitbrushes", 0))
                ARRAY_PUSH(job->arena, &imported.brushes, parts.at[e].brushes.at[b]);
    if (!imported.brushes.count)
        log_error(job->log, entity_place(keys, "_external_map"),
                  "the external map %s has no brushes; name one that has", path);
    const Transform transform = read_transform(job, keys);
    transform_brushes(&transform, &imported);
    for (int b = 0; b < imported.brushes.count; b++)
        ARRAY_PUSH(job->arena, &entity->brushes, imported.brushes.at[b]);
    entity_set(job->arena, keys, "classname", classname);
    entity_remove(keys, "origin");
}

void external_maps_import(const Job *job, Map *map) {
    for (int i = 1; i < map->entities.count; i++)
        if (text_alike(entity_class(&map->entities.at[i].keys), "misc_external_map"))
            import(job, map, &map->entities.at[i]);
}
