// Joins the entities of one or more files into a map that starts with its one world.
#include "csg/map/map.h"

#include "common/sys/file.h"

#include <string.h>

static bool is_world(const MapEntity *entity) {
    return text_alike(entity_class(&entity->keys), "worldspawn");
}

static void merge_world(Arena *arena, MapEntity *world, const MapEntity *other) {
    for (int i = 0; i < other->brushes.count; i++)
        ARRAY_PUSH(arena, &world->brushes, other->brushes.at[i]);
    for (int i = 0; i < other->keys.pairs.count; i++) {
        const KeyValue pair = other->keys.pairs.at[i];
        const char *own = entity_value(&world->keys, pair.key);
        if (!*own)
            entity_set(arena, &world->keys, pair.key, pair.value);
        else if (text_equal(pair.key, "wad") && !text_equal(own, pair.value))
            entity_set(arena, &world->keys, "wad", text_print(arena, "%s;%s", own, pair.value));
    }
}

static void put_world_first(Arena *arena, Log *log, MapEntities *entities) {
    int found = 0;
    while (found < entities->count && !is_world(&entities->at[found]))
        found++;
    if (found == entities->count) {
        found = 0;
        if (!entities->at[0].has_model)
            log_fatal(log, entities->at[0].keys.place,
                      "the map has no worldspawn entity; export the whole map, not a selection");
        log_warning(log, entities->at[0].keys.place,
                    "the first entity is taken as the world; set its classname to worldspawn");
    }
    MapEntity world = entities->at[found];
    entity_set(arena, &world.keys, "classname", "worldspawn");
    world.has_model = true;
    memmove(entities->at + 1, entities->at, (size_t)found * sizeof world);
    entities->at[0] = world;
}

// TrenchBroom leaves such a layer out when it exports, but the saved file holds it all.
static void note_omitted_layer(Log *log, const Entity *keys) {
    const char *key = "_tb_layer_omit_from_export";
    if (entity_int(NULL, keys, key, 0))
        log_notice(log, entity_place(keys, key),
                   "this layer is marked \"omit from export\" but is built, since it is in the "
                   "file; export the map to leave it out");
}

void map_load(Arena *arena, Log *log, Map *map, const char *path) {
    MapEntities entities = map_read(arena, log, map, path);
    if (!map->entities.count)
        put_world_first(arena, log, &entities);
    const char *world_file = is_world(&entities.at[0]) ? entities.at[0].keys.place.file : NULL;
    for (int i = 0; i < entities.count; i++) {
        const MapEntity *entity = &entities.at[i];
        if (i && is_world(entity) && entity->keys.place.file == world_file)
            log_warning(log, entity->keys.place,
                        "this second worldspawn joins the first; if the file holds the map twice, "
                        "delete one copy");
        note_omitted_layer(log, &entity->keys);
        if (map->entities.count && is_world(entity))
            merge_world(arena, &map->entities.at[0], entity);
        else
            ARRAY_PUSH(arena, &map->entities, *entity);
    }
}

const char *map_find_source(Arena *arena, const char *name, const char *stem) {
    static const char *const endings[] = {".map", "", ".rmf", ".jmf", ".vmf", ".qkm"};
    if (text_ends_alike(name, ".map") && file_exists(name))
        return name;
    for (int i = 0; i < COUNT_OF(endings); i++) {
        const char *path = file_find(arena, text_print(arena, "%s%s", stem, endings[i]));
        if (path)
            return path;
    }
    return text_print(arena, "%s.map", stem);
}

Entities map_keys(Arena *arena, const Map *map) {
    Entities keys;
    ARRAY_NEW(arena, &keys, map->entities.count);
    for (int i = 0; i < keys.count; i++)
        keys.at[i] = map->entities.at[i].keys;
    return keys;
}
