#include "common/sys/file.h"

#include "common/sys/platform.h"

#include <errno.h>
#include <string.h>

static const char *last_error(void) {
    return errno ? strerror(errno) : "Input/output error";
}

static const char *read_all(Arena *arena, FILE *file, Bytes *contents) {
    if (fseek(file, 0, SEEK_END) != 0)
        return last_error();
    const long size = ftell(file);
    if (size < 0 || size > (long)MAX_FILE_MEGABYTES << 20)
        return text_print(arena, "It is larger than the limit of %d MB", MAX_FILE_MEGABYTES);
    rewind(file);
    uint8_t *data = NEW_RAW(arena, uint8_t, size + 1);
    if (fread(data, 1, (size_t)size, file) != (size_t)size)
        return last_error();
    data[size] = 0;
    *contents = (Bytes){data, (size_t)size};
    return NULL;
}

const char *file_read(Arena *arena, const char *path, Bytes *contents) {
    *contents = bytes_of_text("");
    const PathKind kind = platform_path_kind(path);
    if (kind == PATH_FOLDER || kind == PATH_OTHER)
        return kind == PATH_FOLDER ? "It is a folder" : "It is not an ordinary file";
    errno = 0;
    FILE *file = platform_open(path, "rb");
    if (!file)
        return last_error();
    const char *failure = read_all(arena, file, contents);
    fclose(file);
    return failure;
}

static const char *write_all(const char *path, Producer produce, const void *context) {
    errno = 0;
    FILE *file = platform_open(path, "wb");
    if (!file)
        return last_error();
    const bool written = produce(context, file);
    const char *failure = written ? NULL : last_error();
    return fclose(file) != 0 && !failure ? last_error() : failure;
}

static const char *draft_write(Arena *arena, const char *path, Producer produce,
                               const void *context, Draft *draft) {
    *draft = (Draft){NULL};
    // Renaming over a device or a pipe would destroy it.
    if (platform_path_kind(path) == PATH_OTHER)
        return write_all(path, produce, context);
    draft->target = platform_absolute_path(arena, path);
    draft->path = text_print(arena, "%s.tmp", draft->target);
    draft_discard(*draft);
    const char *failure = write_all(draft->path, produce, context);
    if (failure)
        draft_discard(*draft);
    return failure;
}

const char *draft_commit(Draft draft) {
    if (!draft.path || platform_replace(draft.path, draft.target))
        return NULL;
    const char *failure = last_error();
    draft_discard(draft);
    return failure;
}

void draft_discard(Draft draft) {
    if (draft.path)
        platform_remove(draft.path);
}

const char *file_write_stream(const char *path, Producer produce, const void *context) {
    Arena arena = {0};
    Draft draft;
    const char *failure = draft_write(&arena, path, produce, context, &draft);
    failure = failure ? failure : draft_commit(draft);
    arena_free(&arena);
    return failure;
}

typedef struct {
    const Bytes *at;
    int count;
} Parts;

static bool write_parts(const void *context, FILE *file) {
    const Parts *parts = context;
    for (int i = 0; i < parts->count; i++)
        if (parts->at[i].size && fwrite(parts->at[i].data, parts->at[i].size, 1, file) != 1)
            return false;
    return true;
}

const char *draft_write_parts(Arena *arena, const char *path, const Bytes *parts, int count,
                              Draft *draft) {
    return draft_write(arena, path, write_parts, &(Parts){parts, count}, draft);
}

const char *file_write(const char *path, Bytes contents) {
    return file_write_stream(path, write_parts, &(Parts){&contents, 1});
}

const char *file_try_write(const char *path) {
    const PathKind kind = platform_path_kind(path);
    if (kind == PATH_FOLDER || kind == PATH_OTHER)
        return kind == PATH_FOLDER ? "It is a folder" : NULL;
    Arena arena = {0};
    Draft draft;
    const char *failure = draft_write_parts(&arena, path, NULL, 0, &draft);
    draft_discard(draft);
    arena_free(&arena);
    return failure;
}

bool file_exists(const char *path) {
    return platform_path_kind(path) == PATH_FILE;
}

void file_remove(const char *path) {
    if (file_exists(path))
        platform_remove(path);
}

// Of names that differ only in case, the lowest, since listings come in any order.
static const char *find_in_folder(Arena *arena, const char *folder, const char *name) {
    const char *exact = path_join(arena, folder, name), *best = NULL;
    if (platform_path_kind(exact) != PATH_MISSING)
        return exact;
    const Strings names = platform_list_folder(arena, folder);
    for (int i = 0; i < names.count; i++)
        if (text_alike(names.at[i], name) && (!best || strcmp(names.at[i], best) < 0))
            best = names.at[i];
    return best ? path_join(arena, folder, best) : NULL;
}

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

static const char *find_of_kind(Arena *arena, const char *path, PathKind kind) {
    if (platform_path_kind(path) == kind)
        return path;
    const Strings parts = text_split(arena, path, "/\\");
    const char *found = is_slash(*path) ? "/" : ".";
    for (int i = 0; found && i < parts.count; i++)
        found = find_in_folder(arena, found, parts.at[i]);
    return found && platform_path_kind(found) == kind ? found : NULL;
}

const char *file_find(Arena *arena, const char *path) {
    return find_of_kind(arena, path, PATH_FILE);
}

const char *folder_find(Arena *arena, const char *path) {
    return find_of_kind(arena, path, PATH_FOLDER);
}

const char *program_folder(Arena *arena) {
    const char *program = platform_program_path(arena);
    return program ? path_folder(arena, program) : NULL;
}

const char *path_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (is_slash(*path))
            name = path + 1;
    return name;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *path_folder(Arena *arena, const char *path) {
    const size_t length = (size_t)(path_name(path) - path);
    return length ? text_copy_n(arena, path, length > 1 ? length - 1 : 1) : ".";
}

const char *path_stem(Arena *arena, const char *path) {
    return text_copy_n(arena, path, (size_t)(path_extension(path) - path));
}

bool path_is_absolute(const char *path) {
    return is_slash(path[0]) ||
           (char_lower(path[0]) >= 'a' && char_lower(path[0]) <= 'z' && path[1] == ':');
}

const char *path_join(Arena *arena, const char *folder, const char *name) {
    if (path_is_absolute(name) || !*folder || text_equal(folder, "."))
        return name;
    return text_print(arena, "%s%s%s", folder, *path_name(folder) ? "/" : "", name);
}
