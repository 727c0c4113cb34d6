#include "csg/entity/replace.h"

#include "csg/map/pair.h"

static Entity read_alias(const Job *job, Scanner *in) {
    Entity alias = {.place = scanner_place(in)};
    if (scanner_skip_space(in) != '{')
        log_fatal(job->log, alias.place,
                  "no { follows this class; write class { \"key\" \"value\" }");
    for (in->at++; scanner_skip_space(in) != '}';) {
        if (!*in->at || alias.pairs.count > MAX_ENTITY_KEYS)
            log_fatal(job->log, alias.place, "this block is never closed; add the missing }");
        pair_read(job->arena, job->log, in, &alias);
    }
    in->at++;
    return alias;
}

static void apply_alias(Arena *arena, Entity *keys, const Entity *alias) {
    for (int i = 0; i < alias->pairs.count; i++) {
        const KeyValue pair = alias->pairs.at[i];
        if (text_equal(pair.key, "classname") || !entity_pair(keys, pair.key))
            entity_set(arena, keys, pair.key, pair.value);
    }
}

void classes_replace(const Job *job, Map *map) {
    Entities aliases = {0};
    Strings classes = {0};
    for (int f = 0; f < job->settings->alias_files.count; f++) {
        Scanner in = settings_open_file(job->run, "aliasdef", job->settings->alias_files.at[f]);
        while (scanner_skip_space(&in)) {
            const char *classname = scanner_word(job->arena, &in, "{");
            const Entity alias = read_alias(job, &in);
            ARRAY_PUSH(job->arena, &classes, classname);
            ARRAY_PUSH(job->arena, &aliases, alias);
        }
    }
    for (int e = 1; e < map->entities.count; e++) {
        Entity *keys = &map->entities.at[e].keys;
        int found = aliases.count - 1;
        while (found >= 0 && !entity_is(keys, classes.at[found]))
            found--;
        if (found >= 0)
            apply_alias(job->arena, keys, &aliases.at[found]);
    }
}

void textures_replace(const Job *job, Map *map) {
    Arena *arena = job->arena;
    const char **old = COPY(arena, const char *, map->textures.at, map->textures.count);
    for (int f = 0; f < job->settings->rename_files.count; f++) {
        Scanner in = settings_open_file(job->run, "texturedefs", job->settings->rename_files.at[f]);
        while (scanner_skip_space(&in)) {
            const char *from = scanner_word(arena, &in, ""), *to = scanner_word(arena, &in, "");
            if (!*to)
                log_error(job->log, scanner_place(&in),
                          "nothing replaces %s; give the old name and the new on one line", from);
            for (int i = 0; i < map->textures.count && *to; i++)
                if (text_alike(old[i], from))
                    map->textures.at[i] = to;
            scanner_skip_line(&in);
        }
    }
}
