// Finds a map's .rad files, each overriding those before it, and gives their textures light.
#include "common/sys/file.h"
#include "rad/halflife/level/level.h"
#include "rad/radfile.h"

// In the map's folder, the program's, then the working folder.
static const char *find_nearby(const Scene *scene, const char *name) {
    Arena *arena = scene->run->arena;
    const char *folders[] = {path_folder(arena, scene->path), platform_program_folder(arena), "."};
    const char *found = NULL;
    for (int i = 0; i < COUNT_OF(folders) && !found; i++)
        if (folders[i])
            found = file_find(arena, path_join(arena, folders[i], name));
    return found;
}

static const char *find_extra(const Scene *scene, const char *given) {
    Arena *arena = scene->run->arena;
    const char *spellings[] = {given, text_print(arena, "%s.rad", given)};
    const char *found = NULL;
    for (int i = 0; i < COUNT_OF(spellings) && !found; i++)
        found = file_find(arena, spellings[i]);
    for (int i = 0; i < COUNT_OF(spellings) && !found; i++)
        found = find_nearby(scene, path_name(spellings[i]));
    if (!found)
        log_warning(scene->run->log, NOWHERE,
                    "-lights names %s, which is not there, so its textures give no light; correct "
                    "the path",
                    given);
    return found;
}

static void read_file(Level *level, const char *path) {
    Run *run = level->run;
    const Miptexes *textures = &level->scene->textures;
    log_verbose(run->log, "texlights from %s", path);
    const RadLines lines = rad_file_lines(run->arena, run->log, path);
    for (int number = 0; number < lines.count; number++) {
        const RadLine *line = &lines.at[number];
        Vec3f colour;
        if (!parse_light(run->log, line->place, line->texture, line->value, &colour))
            continue;
        for (int i = 0; i < textures->count; i++)
            if (text_alike(textures->at[i].name, line->texture))
                level->materials[i].emission = colour;
    }
}

void read_rad_files(Level *level) {
    const Scene *scene = level->scene;
    const char *extra = level->settings.lights_file;
    const char *paths[] = {find_nearby(scene, "lights.rad"),
                           file_find(level->run->arena, run_input(level->run, ".rad")),
                           extra ? find_extra(scene, extra) : NULL};
    for (int i = 0; i < COUNT_OF(paths); i++)
        if (paths[i]) {
            read_file(level, paths[i]);
            level->has_rad_file = true;
        }
}
