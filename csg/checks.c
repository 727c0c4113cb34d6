// Mistakes that leave a map buildable, but not as its mapper meant it.
#include "csg/csg.h"

static bool is_idle(const IdleKey *row, const KeyValue *pair) {
    double number;
    return name_matches(row->key, pair->key) && *pair->value &&
           !(parse_number(pair->value, &number) && number == row->neutral);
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
