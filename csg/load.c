// Joins the entities of one or more files into a map that starts with its one world.
#include "common/cli/run.h"
#include "common/sys/file.h"
#include "csg/editors/editors.h"
#include "csg/map.h"

#include <string.h>

const char *map_find_source(Arena *arena, Log *log, const char *name, const char *stem) {
    const char *named = name_is_source(name) ? file_find(arena, name) : NULL;
    if (named || is_editor_file(name))
        return named ? named : name;
    const Strings sources = name_is_source(name) ? (Strings){0} : sources_find(arena, stem);
    if (sources.count > 1 && !text_ends_alike(sources.at[0], ".map"))
        log_fatal(log, NOWHERE, "the map may be %s or %s; give its name with the extension",
                  sources.at[0], sources.at[1]);
    if (sources.count && is_editor_file(sources.at[0]))
        log_info(log, "reading %s", sources.at[0]);
    if (sources.count)
        return sources.at[0];

    static const char *const endings[] = {"", ".vmf", ".qkm"};
    for (int i = 0; i < COUNT_OF(endings); i++) {
        const char *path = file_find(arena, text_print(arena, "%s%s", stem, endings[i]));
        if (path)
            return path;
    }
    return text_print(arena, "%s.map", stem);
}

// Other keys may be the names of targets or textures, whose case is the mapper's own.
static bool is_vital(const char *key) {
    static const char *const keys[] = {"classname", "origin", "targetname", "wad", "_light"};
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (text_alike(key, keys[i]))
            return true;
    return text_starts_alike(key, "zhlt_");
}

static const char *without_last_spaces(Arena *arena, const char *text) {
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    return text[length] ? text_copy_n(arena, text, length) : text;
}

static const char *meant_key(Arena *arena, const char *key) {
    const char *word = key, *capital = key;
    while (*word == ' ')
        word++;
    while (*capital && char_lower(*capital) == *capital)
        capital++;
    if ((word > key || *capital) && is_vital(word))
        return text_lower(arena, word);
    return *word == '_' ? word : key;
}

static void warn_of_slip(Log *log, Place place, const char *typed, const char *meant) {
    log_warning(log, place, "\"%s\" is taken for \"%s\"; write that", typed, meant);
}

// Mends slips that have only one reading: stray spaces, and capitals in keys that the compiler
// would otherwise miss.
static void mend_spelling(Arena *arena, Log *log, Entity *entity) {
    for (int i = 0; i < entity->pairs.count; i++) {
        KeyValue *pair = &entity->pairs.at[i];
        pair->key = without_last_spaces(arena, pair->key); // as the engines do
        const char *meant = meant_key(arena, pair->key);
        if (!text_equal(meant, pair->key) && !entity_pair(entity, meant)) {
            warn_of_slip(log, entity_place(entity, pair->key), pair->key, meant);
            pair->key = meant;
        }
    }
    const char *typed = entity_class(entity);
    const char *meant = without_last_spaces(arena, typed + strspn(typed, " "));
    if (!text_equal(meant, typed)) {
        warn_of_slip(log, entity_place(entity, "classname"), typed, meant);
        entity_set(arena, entity, "classname", meant);
    }
}

MapEntities map_read(Arena *arena, Log *log, Map *map, const char *path) {
    const MapEntities entities = is_editor_file(path) ? editor_file_read(arena, log, map, path)
                                                      : map_file_read(arena, log, map, path);
    for (int i = 0; i < entities.count; i++)
        mend_spelling(arena, log, &entities.at[i].keys);
    return entities;
}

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
    if (!map->entities.count) {
        map->from_editor = is_editor_file(path);
        put_world_first(arena, log, &entities);
    }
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
