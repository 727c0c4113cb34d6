#include "csg/map/spelling.h"

#include <string.h>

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
    const char *word = key + strspn(key, " ");
    if (is_vital(word))
        return text_lower(arena, word);
    return *word == '_' ? word : key;
}

static void warn(Log *log, Place place, const char *typed, const char *meant) {
    log_warning(log, place, "\"%.64s\" is taken for \"%.64s\"; write that", typed, meant);
}

void spelling_mend(Arena *arena, Log *log, Entity *entity) {
    for (int i = 0; i < entity->pairs.count; i++) {
        KeyValue *pair = &entity->pairs.at[i];
        pair->key = without_last_spaces(arena, pair->key); // as the engines do
        const char *meant = meant_key(arena, pair->key);
        if (!text_equal(meant, pair->key) && !entity_pair(entity, meant)) {
            warn(log, entity_place(entity, pair->key), pair->key, meant);
            pair->key = meant;
        }
    }
    const char *typed = entity_class(entity);
    const char *meant = without_last_spaces(arena, typed + strspn(typed, " "));
    if (!text_equal(meant, typed)) {
        warn(log, entity_place(entity, "classname"), typed, meant);
        entity_set(arena, entity, "classname", meant);
    }
}
