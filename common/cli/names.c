// Which map a run is about, and what its files are called. run.h declares the calls.
#include "common/cli/run.h"

#include "common/base/hash.h"
#include "common/sys/file.h"

// What csg reads, in the order in which they are sought.
static const char *const source_extensions[] = {".map", ".rmf", ".jmf"};

bool name_is_source(const char *name) {
    for (int i = 0; i < COUNT_OF(source_extensions); i++)
        if (text_ends_alike(name, source_extensions[i]))
            return true;
    return false;
}

// Only our own extensions are dropped, so that a map may be called "dm_yard.v2".
static const char *stem_of(Arena *arena, const char *name) {
    static const char *const extensions[] = {".csg", ".bsp", ".prt"};
    for (int i = 0; i < COUNT_OF(extensions); i++)
        if (text_ends_alike(name, extensions[i]))
            return path_stem(arena, name);
    return name_is_source(name) ? path_stem(arena, name) : name;
}

Strings sources_find(Arena *arena, const char *stem) {
    Strings found = {0};
    for (int i = 0; i < COUNT_OF(source_extensions); i++) {
        const char *path = file_find(arena, text_print(arena, "%s%s", stem, source_extensions[i]));
        if (path)
            ARRAY_PUSH(arena, &found, path);
    }
    return found;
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

// Piece by piece, which touches far less memory.
static uint64_t file_checksum(Arena *arena, const char *path) {
    enum { PIECE = 64 << 10 };
    FILE *file = platform_open(path, "rb");
    if (!file)
        return 0;
    uint8_t *piece = NEW_RAW(arena, uint8_t, PIECE);
    uint64_t checksum = 0;
    for (size_t size, total = 0;
         total <= (size_t)MAX_FILE_MEGABYTES << 20 && (size = fread(piece, 1, PIECE, file)) != 0;
         total += size)
        checksum = hash_long_bytes(checksum, (Bytes){piece, size});
    fclose(file);
    return checksum | 1;
}

uint64_t run_source_checksum(const Run *run) {
    Arena arena = {0};
    const Strings sources = sources_find(&arena, run->stem);
    const char *path = name_is_source(run->name) ? file_find(&arena, run->name)
                       : sources.count           ? sources.at[0]
                                                 : NULL;
    const uint64_t checksum = path ? file_checksum(&arena, path) : 0;
    arena_free(&arena);
    return checksum;
}

bool run_map_exists(const Run *run, const char *name) {
    return sources_find(run->arena, stem_of(run->arena, name)).count ||
           file_exists(with_extension(run, name, ".csg")) ||
           file_exists(with_extension(run, name, ".bsp"));
}

static bool takes_several(const Run *run) {
    const char *flags = run->program->flags_for_several;
    return flags && command_has(&run->command, flags);
}

void run_choose_names(Run *run) {
    const Strings names = run->command.names;
    run->name = names.count ? names.at[0] : "";
    if (run->command.unknown.count) {
        // The values of an unknown flag look like names, and the failure belongs to the real one.
        for (int i = 0; i < names.count && !run_map_exists(run, run->name); i++)
            run->name = names.at[i];
    } else if (takes_several(run) && run_list_maps(run)) {
        run->name = run->stem =
            names.count > 1 ? text_print(run->arena, "%d maps", run->maps.count) : run->name;
        return;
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
    // A shell's pattern may match just one map, and `-o out/` must still do as for several.
    if (run->common.output && !*path_name(run->common.output) && takes_several(run) &&
        run_map_exists(run, run->name))
        platform_make_folder(run->common.output);
    if (run->common.output && platform_path_kind(run->common.output) == PATH_FOLDER)
        run->common.output = path_join(run->arena, run->common.output, path_name(run->name));
    run->stem = stem_of(run->arena, run->name);
}
