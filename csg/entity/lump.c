#include "csg/entity/lump.h"

#include "csg/game/rules.h"

#include <string.h>

enum { LONGEST_TOKEN = 1023 }; // the engines' parser has a buffer of 1024 bytes

static const char *make_token_safe(const Job *job, Place place, const char *key,
                                   const char *token) {
    if (strlen(token) > LONGEST_TOKEN) {
        log_warning(job->log, place,
                    "\"%.64s\" would crash the engine, and is cut to %d bytes; shorten it", key,
                    LONGEST_TOKEN);
        token = text_copy_n(job->arena, token, LONGEST_TOKEN);
    }
    if (*token == '}') {
        log_warning(job->log, place,
                    "the engine would end the entity at the } that starts \"%.64s\", so it "
                    "becomes ); remove it",
                    key);
        token = text_print(job->arena, ")%s", token + 1);
    }
    if (strchr(token, '"'))
        log_warning(job->log, place,
                    "the engine cannot read a quote within \"%.64s\", so it becomes an apostrophe; "
                    "write one",
                    key);
    return token;
}

// An editor's list of whole paths is often too long for the engine, but it never gets there.
static bool is_rewritten(const Job *job, const Entity *entity, const char *key) {
    return !job->rules->embeds_textures && text_equal(key, "wad") &&
           entity_is(entity, "worldspawn");
}

static void clean_pairs(const Job *job, Entity *entity) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++) {
        KeyValue pair = entity->pairs.at[i];
        if (!*pair.key || text_starts(pair.key, "_tb_"))
            continue;
        Place place = entity->place;
        place.line = pair.line ? pair.line : place.line;
        if (!is_rewritten(job, entity, pair.key))
            pair.value = make_token_safe(job, place, pair.key, pair.value);
        pair.key = make_token_safe(job, place, pair.key, pair.key);
        entity->pairs.at[kept++] = pair;
    }
    entity->pairs.count = kept;
}

// Rewriting may move other entities past those that own models, but keeps these in order.
static void find_owners(Scene *scene, const Place *places) {
    for (int i = 1, next = 1; i < scene->entities.count && next < scene->models.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity->place.entity == places[next].entity && entity->place.file == places[next].file)
            scene->models.at[next++].entity = i;
    }
}

static void check_entity(const Job *job, const Scene *scene, const Entity *entity) {
    if (!entity_has(entity, "classname"))
        log_warning(job->log, entity->place,
                    "the entity has no classname, so the game drops it; give it one or delete it");
    // A decompiler leaves the number behind when it finds no brushes.
    if (entity_model(entity) >= scene->models.count)
        log_warning(job->log, entity_place(entity, "model"),
                    "the map has no model *%d, which stops the game; give the entity brushes, or "
                    "delete it",
                    entity_model(entity));
}

void entities_finish(const Job *job, Scene *scene) {
    Place *places = NEW(job->arena, Place, scene->models.count);
    for (int i = 0; i < scene->models.count; i++)
        places[i] = scene->entities.at[scene->models.at[i].entity].place;
    job->rules->finish(job, &scene->entities);
    find_owners(scene, places);
    for (int i = 0; i < scene->entities.count; i++) {
        check_entity(job, scene, &scene->entities.at[i]);
        clean_pairs(job, &scene->entities.at[i]);
    }
}
