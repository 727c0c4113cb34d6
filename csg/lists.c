// The small text files that flags name, so that one source serves several mods: other sizes for the
// hulls, entities to hide, and classes and textures to replace.
#include "common/sys/file.h"
#include "csg/csg.h"

#include <string.h>

const char *list_file_seek(const CsgJob *job, const char *name) {
    Arena *arena = job->arena;
    const char *folders[] = {path_folder(arena, job->stem), program_folder(arena), "."};
    for (int i = 0; i < COUNT_OF(folders); i++) {
        const char *path = folders[i] ? file_find(arena, path_join(arena, folders[i], name)) : NULL;
        if (path)
            return path;
    }
    return NULL;
}

const char *list_file_find(const CsgJob *job, const char *flag, const char *name) {
    const char *path = list_file_seek(job, name);
    if (!path)
        log_fatal(job->log, NOWHERE, "%s, which -%s needs, is missing; put it beside the map", name,
                  flag);
    return path;
}

Scanner list_file_open(const CsgJob *job, const char *flag, const char *name) {
    Scanner in =
        scanner_open(job->arena, job->log, list_file_find(job, flag, name), SCAN_ALL_COMMENTS);
    if (!scanner_skip_space(&in))
        log_warning(job->log, place_in(in.file, 0), "the file lists nothing; fill it, or drop -%s",
                    flag);
    return in;
}

static _Noreturn void refuse_hull_size(const Scanner *in) {
    log_fatal(in->log, scanner_place(in),
              "this is not a hull's size; give three lines of x y z, or four of ( mins ) ( maxs ), "
              "with no number above %d",
              LARGEST_HULL);
}

static Vec3 read_vector(Scanner *in) {
    Vec3 vector;
    scanner_skip_space(in);
    scanner_take(in, '(');
    for (int i = 0; i < 3; i++) {
        scanner_skip_blanks(in);
        if (!scan_number(&in->at, &vector.v[i]) || fabs(vector.v[i]) > LARGEST_HULL)
            refuse_hull_size(in);
    }
    scanner_take(in, ')');
    return vector;
}

// Corners say how far brushes grow, which is the mirror image of the mover's box.
static Box read_corners(Scanner *in) {
    const Vec3 least = read_vector(in);
    const Vec3 most = read_vector(in);
    return (Box){vec3_neg(most), vec3_neg(least)};
}

static Box read_size(Scanner *in) {
    const Vec3 size = read_vector(in);
    return (Box){vec3_scale(size, -0.5), vec3_scale(size, 0.5)};
}

void hull_file_read(const CsgJob *job, Box hulls[MAX_HULLS]) {
    Scanner in = list_file_open(job, "hullfile", job->options->hull_file);
    const bool gives_corners = *in.at == '(';
    const int count = job->game->hull_count;
    for (int hull = gives_corners ? 0 : 1; hull < count; hull++) {
        const Box box = gives_corners ? read_corners(&in) : read_size(&in);
        if (box_is_empty(box))
            log_fatal(job->log, scanner_place(&in), "hull %d has a negative size; mend it", hull);
        if (hull)
            hulls[hull] = box;
    }
    if (scanner_skip_space(&in))
        log_warning(job->log, scanner_place(&in),
                    "hulls 1 to %d have their sizes before %s, so the rest is ignored; remove what "
                    "does not belong",
                    count - 1, scanner_describe(job->arena, &in));
}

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
static void warn_of_near_miss(const CsgJob *job, const Map *map, Place place, const char *name) {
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

Strings null_file_read(const CsgJob *job, const Map *map) {
    Strings names = {0};
    Scanner in = list_file_open(job, "nullfile", job->options->null_file);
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

static Entity read_alias(const CsgJob *job, Scanner *in) {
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

void classes_replace(const CsgJob *job, Map *map) {
    Entities aliases = {0};
    Strings classes = {0};
    for (int f = 0; f < job->options->alias_files.count; f++) {
        Scanner in = list_file_open(job, "aliasdef", job->options->alias_files.at[f]);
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

void textures_replace(const CsgJob *job, Map *map) {
    Arena *arena = job->arena;
    const char **old = COPY(arena, const char *, map->textures.at, map->textures.count);
    for (int f = 0; f < job->options->rename_files.count; f++) {
        Scanner in = list_file_open(job, "texturedefs", job->options->rename_files.at[f]);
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
