#include "csg/entity/nullfile.h"

#include <string.h>

bool entity_is_listed(const Entity *keys, Strings names) {
    for (int i = 0; i < names.count; i++)
        if (entity_is(keys, names.at[i]) ||
            text_equal(entity_value(keys, "targetname"), names.at[i]))
            return true;
    return false;
}

// The class or name of a brush entity that is `word`, in any letter case. Null if there is none.
static const char *find_alike(const Map *map, const char *word) {
    for (int i = 0; i < map->entities.count; i++) {
        const MapEntity *entity = &map->entities.at[i];
        if (!entity->has_model)
            continue;
        if (text_alike(entity_class(&entity->keys), word))
            return entity_class(&entity->keys);
        if (text_alike(entity_value(&entity->keys, "targetname"), word))
            return entity_value(&entity->keys, "targetname");
    }
    return NULL;
}

static bool lists_an_entity(const Map *map, const char *name) {
    for (int i = 0; i < map->entities.count; i++)
        if (entity_is_listed(&map->entities.at[i].keys, (Strings){&name, 1}))
            return true;
    return false;
}

// One file serves many maps, so a line that matches nothing is normal. One that nearly does is not.
static void warn_of_near_miss(const Job *job, const Map *map, Place place, const char *name) {
    const Strings words = text_split(job->arena, name, " \t,;\"");
    const char *meant = find_alike(map, name);
    for (int i = 0; i < words.count && !meant; i++)
        meant = find_alike(map, words.at[i]);
    if (meant)
        log_warning(job->log, place,
                    "no entity is called \"%s\"; to hide \"%s\", write just that on a line", name,
                    meant);
}

// A name may hold spaces, so it is all of the line before a comment, less any quotes around it.
static const char *read_name(Arena *arena, Scanner *in) {
    const char *start = in->at, *end = start;
    while (!scanner_at_line_end(in)) {
        in->at += strcspn(in->at, " \t\n");
        end = in->at;
    }
    const bool quoted = end - start > 1 && *start == '"' && end[-1] == '"';
    return text_copy_n(arena, start + quoted, (size_t)(end - start - 2 * quoted));
}

Strings null_file_read(const Job *job, const Map *map) {
    Strings names = {0};
    Scanner in = settings_open_file(job->run, "nullfile", job->settings->null_file);
    while (scanner_skip_space(&in)) {
        const char *name = read_name(job->arena, &in);
        if (!*name)
            continue;
        if (!lists_an_entity(map, name))
            warn_of_near_miss(job, map, scanner_place(&in), name);
        ARRAY_PUSH(job->arena, &names, name);
    }
    return names;
}
