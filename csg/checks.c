// Mistakes that leave a map buildable, but not as its mapper meant it.
#include "csg/csg.h"

#include <stdlib.h>
#include <string.h>

static bool is_idle(const IdleKey *row, const KeyValue *pair) {
    double number;
    return name_matches(row->key, pair->key) && *pair->value &&
           !(parse_number(pair->value, &number) && number == 0);
}

static void report_first(const CsgJob *job, const Map *map, const IdleKey *row) {
    for (int e = 0; e < map->entities.count; e++) {
        const Entity *keys = &map->entities.at[e].keys;
        if (row->classname ? !entity_is(keys, row->classname) : !map->entities.at[e].has_model)
            continue;
        for (int i = 0; i < keys->pairs.count; i++) {
            const KeyValue *pair = &keys->pairs.at[i];
            if (is_idle(row, pair)) {
                log_notice(job->log, entity_place(keys, pair->key), "\"%s\" has no effect: %s",
                           pair->key, row->reason);
                return;
            }
        }
    }
}

void idle_keys_report(const CsgJob *job, const Map *map) {
    for (const IdleKey *row = job->rules->idle_keys; row->key; row++)
        report_first(job, map, row);
    for (int e = 0; e < map->entities.count; e++) {
        const Entity *keys = &map->entities.at[e].keys;
        if (class_is_among(keys, job->rules->foreign_classes))
            log_warning(job->log, entity_place(keys, "classname"),
                        "%s is a class of another game's compiler, so %s drops it; use another",
                        entity_class(keys), job->game->title);
    }
}

static bool is_target_key(const CsgJob *job, const char *key) {
    const char *const *known = job->rules->target_keys;
    while (*known && !text_equal(*known, key))
        known++;
    return *known;
}

// Mods find entities by keys of their own, so any that looks as if it might give a name counts.
static bool gives_name(const CsgJob *job, const char *key) {
    return !text_equal(key, "classname") && !text_starts(key, "_tb_") &&
           (text_holds_alike(key, "name") || text_holds_alike(key, "target")) &&
           !is_target_key(job, key);
}

// The name that a key refers to, or null. Half-Life's multi_manager has its targets as keys, with
// their delays as values, and editors tell repeats apart by #1, #2.
static const char *target_of(const CsgJob *job, bool is_manager, const KeyValue *pair) {
    static const char *const settings[] = {"wait",    "delay", "angle", "spawnflags", "mode",
                                           "maxtime", "style", "_~",    "zhlt_~"};
    double delay;
    if (is_target_key(job, pair->key))
        return pair->value;
    if (!is_manager || !parse_number(pair->value, &delay) || text_equal(pair->key, "targetname"))
        return NULL;
    for (int i = 0; i < COUNT_OF(settings); i++)
        if (name_matches(settings[i], pair->key))
            return NULL;
    return text_copy_n(job->arena, pair->key, strcspn(pair->key, "#"));
}

// What the game makes for itself, and what mappers write for no target at all.
static bool is_known_to_game(const char *name) {
    return !*name || strchr("!*", *name) || text_equal(name, "player") || text_equal(name, "0") ||
           text_alike(name, "null") || text_alike(name, "none") || text_alike(name, "dummy");
}

static const char *remedy_for(const CsgJob *job, Strings names, const char *target) {
    enum { LONGEST_COMPARED = 64 };
    const char *nearest = NULL;
    int least = 1 + min_int(2, (int)strlen(target) / 2);
    for (int i = 0; i < names.count && strlen(target) <= LONGEST_COMPARED; i++) {
        const int longer = (int)strlen(names.at[i]) - (int)strlen(target);
        const int distance = abs(longer) < least ? text_distance(names.at[i], target) : least;
        if (distance < least) {
            least = distance;
            nearest = names.at[i];
        }
    }
    return nearest ? text_print(job->arena, "did you mean \"%s\"?", nearest)
                   : "correct the name, or remove the key";
}

// Lights and rotating entities are aimed by their targets, and have messages of their own.
void targets_check(const CsgJob *job, const Map *map) {
    enum { MOST_GUESSES = 50 }; // each compares a name with all the others
    NameTable table = {0};
    for (int e = 0; e < map->entities.count; e++) {
        const Entity *keys = &map->entities.at[e].keys;
        if (joins_world(job, keys))
            continue;
        for (int i = 0; i < keys->pairs.count; i++)
            if (gives_name(job, keys->pairs.at[i].key))
                name_table_find(job->arena, &table, keys->pairs.at[i].value);
    }
    const Strings names = table.names;
    for (int e = 0, missing = 0; e < map->entities.count && !map->is_partial; e++) {
        const Entity *keys = &map->entities.at[e].keys;
        const char *classname = entity_class(keys);
        if (text_starts(classname, "light") || text_starts(classname, "rotate_"))
            continue;
        const bool is_manager = text_equal(classname, "multi_manager");
        for (int i = 0; i < keys->pairs.count; i++) {
            const char *target = target_of(job, is_manager, &keys->pairs.at[i]);
            if (target && !is_known_to_game(target) &&
                name_table_find(job->arena, &table, target) >= names.count)
                log_warning(
                    job->log, entity_place(keys, keys->pairs.at[i].key),
                    "this %s names \"%s\" as its %s, but nothing is called that; %s", classname,
                    target, target == keys->pairs.at[i].value ? keys->pairs.at[i].key : "target",
                    remedy_for(job, missing++ < MOST_GUESSES ? names : (Strings){0}, target));
        }
    }
}

// The original engines send coordinates as 16-bit eighths of a unit.
enum { NETWORK_REACH = 4096 };

typedef struct {
    int count;
    Place first;
    Vec3 at;
} Strays;

static void note_stray(Strays *strays, Place place, Vec3 point) {
    if (vec3_greatest(vec3_abs(point)) > NETWORK_REACH && !strays->count++)
        *strays = (Strays){1, place, point};
}

static void report_strays(const CsgJob *job, Strays strays, const char *what) {
    const Engine *engine = job->engine;
    if (!strays.count || engine->sends_wide_coordinates)
        return;
    const char *verb =
        strays.count > 1 ? text_print(job->arena, ", and %d more, lie", strays.count - 1) : " lies";
    log_warning(job->log, strays.first,
                "this %s at " VEC3_FORMAT "%s beyond the +-%d in which %s can place players and "
                "entities; move the map towards the origin",
                what, VEC3_PARTS(strays.at), verb, NETWORK_REACH, engine->title);
}

static void check_origins(const CsgJob *job, const Entities *entities) {
    Strays strays = {0};
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const Vec3 origin = entity_vec3(job->log, entity, "origin", vec3(0, 0, 0));
        if (vec3_greatest(vec3_abs(origin)) > job->rules->widest_reach)
            log_error(job->log, entity_place(entity, "origin"),
                      "this %s at " VEC3_FORMAT " is beyond the +-%d that a BSP can hold; move it",
                      entity_class(entity), VEC3_PARTS(origin), job->rules->widest_reach);
        else if (!text_starts(entity_class(entity), "light"))
            note_stray(&strays, entity_place(entity, "origin"), origin);
    }
    report_strays(job, strays, "entity");
}

// A wall may stand just past the line with its face on it, so its outer side is given some room.
static void check_brushes(const CsgJob *job, const CsgScene *scene) {
    enum { THICK_WALL = 64 };
    Strays strays = {0};
    for (int i = 0; i < scene->brushes.count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        const Box box = box_moved(brush->hulls[0].bounds, scene->models.at[brush->model].pivot);
        const Vec3 corner = box_support(box, box_centre(box));
        if (brush->hulls[0].count && vec3_greatest(vec3_abs(corner)) > NETWORK_REACH + THICK_WALL)
            note_stray(&strays, brush->source->place, corner);
    }
    report_strays(job, strays, "brush");
}

void coordinates_check(const CsgJob *job, const CsgScene *scene) {
    check_origins(job, &scene->entities);
    check_brushes(job, scene);
}
