#include "csg/entity/idle.h"

#include "csg/game/rules.h"

static bool is_idle(const IdleKey *row, const KeyValue *pair) {
    double number;
    return name_matches(row->key, pair->key) && *pair->value &&
           !(parse_number(pair->value, &number) && number == row->neutral);
}

static void report_first(const Job *job, const Map *map, const IdleKey *row) {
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

void idle_keys_report(const Job *job, const Map *map) {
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
