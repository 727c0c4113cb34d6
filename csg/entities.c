// Makes the entities what the entity lump will hold: numbers and text that the engines can read.
#include "csg/csg.h"

#include <string.h>

// Up to six decimals, and never an exponent.
static const char *number_text(Arena *arena, double value) {
    char *text = text_print(arena, "%.6f", round(clamp_double(value, -1e9, 1e9) * 1e6) / 1e6 + 0.0);
    size_t length = strlen(text);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

static const char *vector_text(Arena *arena, Vec3 vector) {
    return text_print(arena, "%s %s %s", number_text(arena, vector.x), number_text(arena, vector.y),
                      number_text(arena, vector.z));
}

void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector) {
    entity_set(arena, keys, key, vector_text(arena, vector));
}

void set_given_bounds(Arena *arena, Entity *keys, Box box) {
    const Vec3 mins = rounded(box.mins), maxs = rounded(box.maxs);
    entity_set(
        arena, keys, "zhlt_minsmaxs",
        text_print(arena, "%.0f %.0f %.0f %.0f %.0f %.0f", VEC3_PARTS(mins), VEC3_PARTS(maxs)));
}

// The engines copy these into buffers of fixed size, and not all of them look first.
enum { LONGEST_KEY = 255, LONGEST_VALUE = 1023, LONGEST_ANGLE = 31, LONGEST_VECTOR = 127 };
enum { LONGEST_PATH = 63 };

static const char *make_token_safe(const CsgJob *job, Place place, const char *key,
                                   const char *token, int longest) {
    if (strlen(token) > (size_t)longest) {
        log_warning(job->log, place,
                    "\"%s\" would crash the engine, and is cut to %d bytes; shorten it", key,
                    longest);
        token = text_copy_n(job->arena, token, (size_t)longest);
    }
    if (*token == '}') {
        log_warning(job->log, place,
                    "the engine would end the entity at the } that starts \"%s\", so it "
                    "becomes ); remove it",
                    key);
        token = text_print(job->arena, ")%s", token + 1);
    }
    if (strchr(token, '"'))
        log_warning(job->log, place,
                    "the engine cannot read a quote within \"%s\", so it becomes an apostrophe; "
                    "write one",
                    key);
    return token;
}

// Xash3D takes \" for a quote within the text, and so reads on. GoldSrc needs the text as it is,
// but many of its maps are played on both.
static const char *with_closing_quote(const CsgJob *job, Place place, const char *key,
                                      const char *token) {
    if (!text_ends_alike(token, "\\"))
        return token;
    if (job->engine->escapes_quotes) {
        log_warning(job->log, place,
                    "\"%s\" ends in a backslash, which would stop %s, so a space is put after it; "
                    "remove the backslash",
                    key, job->engine->title);
        return text_print(job->arena, "%.*s ", LONGEST_VALUE - 1, token);
    }
    if (job->rules->is_played_on_xash)
        log_warning(job->log, place,
                    "\"%s\" ends in a backslash, which stops Xash3D; remove the backslash", key);
    return token;
}

static const char *make_value_safe(const CsgJob *job, Place place, const Entity *entity,
                                   KeyValue pair) {
    static const char *const vectors[] = {"origin", "angles", "mangle", "mins", "maxs"};
    static const char *const extensions[] = {".mdl", ".spr", ".bsp", ".wav"};
    const size_t length = strlen(pair.value);
    if (length > LONGEST_ANGLE && text_equal(pair.key, "angle"))
        return number_text(job->arena, entity_number(job->log, entity, pair.key, 0));
    for (int i = 0; i < COUNT_OF(vectors) && length > LONGEST_VECTOR; i++)
        if (text_equal(pair.key, vectors[i]))
            return vector_text(job->arena, entity_vec3(job->log, entity, pair.key, vec3(0, 0, 0)));
    for (int i = 0; i < COUNT_OF(extensions) && length > LONGEST_PATH && *pair.key != '_'; i++)
        if (text_ends_alike(pair.value, extensions[i]))
            log_warning(job->log, place,
                        "the path %s is longer than the %d bytes that the engine can load a file "
                        "by; rename or move the file",
                        pair.value, LONGEST_PATH);
    return with_closing_quote(job, place, pair.key,
                              make_token_safe(job, place, pair.key, pair.value, LONGEST_VALUE));
}

// An editor's list of whole paths is often too long for the engine, but it never gets there.
static bool is_rewritten(const CsgJob *job, const Entity *entity, const char *key) {
    return !job->rules->embeds_textures && text_equal(key, "wad") &&
           entity_is(entity, "worldspawn");
}

static void clean_pairs(const CsgJob *job, Entity *entity) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++) {
        KeyValue pair = entity->pairs.at[i];
        if (!*pair.key || text_starts(pair.key, "_tb_"))
            continue;
        Place place = entity->place;
        place.line = pair.line ? pair.line : place.line;
        if (!is_rewritten(job, entity, pair.key))
            pair.value = make_value_safe(job, place, entity, pair);
        pair.key = with_closing_quote(job, place, pair.key,
                                      make_token_safe(job, place, pair.key, pair.key, LONGEST_KEY));
        entity->pairs.at[kept++] = pair;
    }
    entity->pairs.count = kept;
}

// Rewriting may move other entities past those that own models, but keeps these in order.
static void find_owners(CsgScene *scene, const Place *places) {
    for (int i = 1, next = 1; i < scene->entities.count && next < scene->models.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity->place.entity == places[next].entity && entity->place.file == places[next].file)
            scene->models.at[next++].entity = i;
    }
}

static void check_entity(const CsgJob *job, const CsgScene *scene, const Entity *entity) {
    if (!entity_has(entity, "classname"))
        log_warning(job->log, entity->place,
                    "the entity has no classname, so the game drops it; give it one or delete it");
    static const char *const movers[] = {
        "func_wall", "func_door",     "func_door_rotating", "func_door_secret", "func_button",
        "func_plat", "func_rotating", "func_breakable",     "func_pushable",    "func_water",
        NULL};
    if (!entity_has(entity, "model") && class_is_among(entity, movers))
        log_warning(job->log, entity->place,
                    "this %s has no brushes, which can stop the game; give it some, or delete it",
                    entity_class(entity));
    // A decompiler leaves the number behind when it finds no brushes.
    if (entity_model(entity) >= scene->models.count)
        log_warning(job->log, entity_place(entity, "model"),
                    "the map has no model *%d, which stops the game; give the entity brushes, or "
                    "delete it",
                    entity_model(entity));
}

void entities_finish(const CsgJob *job, CsgScene *scene) {
    Place *places = NEW(job->arena, Place, scene->models.count);
    for (int i = 0; i < scene->models.count; i++)
        places[i] = scene->entities.at[scene->models.at[i].entity].place;
    job->rules->finish_entities(job, scene);
    find_owners(scene, places);
    for (int i = 0; i < scene->entities.count; i++) {
        check_entity(job, scene, &scene->entities.at[i]);
        clean_pairs(job, &scene->entities.at[i]);
    }
}
