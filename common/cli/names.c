#include "common/cli/names.h"

#include "common/sys/file.h"

// Only our own extensions are dropped, so that a map may be called "dm_yard.v2".
static const char *stem_of(Arena *arena, const char *name) {
    static const char *const extensions[] = {".map", ".csg", ".bsp", ".prt"};
    for (int i = 0; i < COUNT_OF(extensions); i++)
        if (text_ends_alike(name, extensions[i]))
            return path_stem(arena, name);
    return name;
}

// The name as typed if it has the extension, since that may be in capitals.
static const char *with_extension(const Run *run, const char *name, const char *extension) {
    if (text_ends_alike(name, extension))
        return name;
    return text_print(run->arena, "%s%s", stem_of(run->arena, name), extension);
}

const char *run_input(const Run *run, const char *extension) {
    return with_extension(run, run->name, extension);
}

const char *run_output(const Run *run, const char *extension) {
    return with_extension(run, run->common.output ? run->common.output : run->name, extension);
}

bool names_a_map(const Run *run, const char *name) {
    return file_find(run->arena, with_extension(run, name, ".map")) ||
           file_exists(with_extension(run, name, ".csg")) ||
           file_exists(with_extension(run, name, ".bsp"));
}

void names_choose(Run *run) {
    const Strings names = run->command.names;
    run->name = names.count ? names.at[0] : "";
    if (run->command.unknown.count) {
        // The values of an unknown flag look like names, and the failure belongs to the real one.
        for (int i = 0; i < names.count && !names_a_map(run, run->name); i++)
            run->name = names.at[i];
    } else if (names.count == 2 && run->program->takes_output_name && !run->common.output) {
        run->common.output = names.at[1];
    } else if (names.count > 1) {
        log_error(run->log, NOWHERE,
                  "both '%s' and '%s' were given as the map; give one, in quotes if it has spaces",
                  names.at[0], names.at[1]);
    } else if (!names.count) {
        log_error(run->log, NOWHERE, "no map was given; run '%s MAP', or '%s -help'",
                  run->log->program, run->log->program);
    }
    if (run->common.output && platform_path_kind(run->common.output) == PATH_FOLDER)
        run->common.output = path_join(run->arena, run->common.output, path_name(run->name));
    run->stem = stem_of(run->arena, run->name);
}
