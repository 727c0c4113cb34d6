// Arrays are stored as they lie in memory, on 8-byte boundaries, and the rest field by field. The
// brushes of a hull come in parcels, which the reader unpacks side by side.
#include "common/format/csgfile.h"

#include "common/format/sidefile.h"
#include "common/sys/file.h"

#include <string.h>

#define MAGIC "BWCSG\r\n\032"
enum { VERSION = 6, ALIGNMENT = 8 };
enum { PARCEL_SIZE = 16 << 10 }; // some 30 microseconds of unpacking

// Collects the bytes, and passes them on in batches that stay within the cache.
enum { BATCH = 128 << 10 };

typedef struct {
    Buffer buffer;
    FILE *stream;
    size_t passed;
    bool failed;
} Writer;

static void pass_on(Writer *writer, const void *data, size_t size) {
    writer->failed |= size && fwrite(data, size, 1, writer->stream) != 1;
    writer->passed += size;
}

static void pass_on_batch(Writer *writer) {
    Buffer *buffer = &writer->buffer;
    if (buffer->size >= BATCH) {
        pass_on(writer, buffer->data, buffer->size);
        buffer->size = 0;
    }
}

static void put(Writer *writer, const void *data, size_t size) {
    buffer_append(&writer->buffer, data, size);
    pass_on_batch(writer);
}

static void start_block(Writer *writer, int count) {
    buffer_i32(&writer->buffer, count);
    const size_t offset = writer->passed + writer->buffer.size;
    buffer_extend(&writer->buffer, (ALIGNMENT - offset % ALIGNMENT) % ALIGNMENT);
}

static void write_array(Writer *writer, const void *items, int count, size_t size) {
    start_block(writer, count);
    put(writer, items, (size_t)count * size);
}

static void write_strings(Writer *writer, Strings strings) {
    buffer_i32(&writer->buffer, strings.count);
    for (int i = 0; i < strings.count; i++)
        buffer_string(&writer->buffer, strings.at[i]);
}

static void write_textures(Writer *writer, const Miptexes *textures) {
    start_block(writer, (int)texture_lump_size(textures));
    texture_lump_write_directory(&writer->buffer, textures);
    for (int i = 0; i < textures->count; i++) {
        texture_lump_write_entry(&writer->buffer, &textures->at[i]);
        pass_on_batch(writer);
    }
}

// Writes a parcel of the first of these brushes, and returns how many it took.
static int write_parcel(Writer *writer, const CsgPackedBrush *brushes, int count) {
    CsgPackedBrush sum = {.file = brushes->file};
    int taken = 0;
    for (; taken < count && sum.bytes.size < PARCEL_SIZE; taken++) {
        const CsgPackedBrush *brush = &brushes[taken];
        if (brush->bytes.size && brush->file != sum.file)
            break;
        sum.bytes.size += brush->bytes.size;
        sum.volume_count += brush->volume_count;
        sum.face_count += brush->face_count;
    }
    if (!sum.bytes.size)
        return taken;
    buffer_i32(&writer->buffer, (int)sum.bytes.size);
    buffer_i32(&writer->buffer, sum.volume_count);
    buffer_i32(&writer->buffer, sum.face_count);
    buffer_string(&writer->buffer, sum.file ? sum.file : "");
    for (int i = 0; i < taken; i++)
        put(writer, brushes[i].bytes.data, brushes[i].bytes.size);
    return taken;
}

static void write_hull(Writer *writer, const CsgPackedBrush *brushes, int count) {
    for (int done = 0; done < count;)
        done += write_parcel(writer, brushes + done, count - done);
    buffer_i32(&writer->buffer, 0);
}

static void write_problems(Buffer *out, Problems problems) {
    buffer_i32(out, problems.count);
    for (int i = 0; i < problems.count; i++) {
        const Problem *problem = &problems.at[i];
        buffer_u32(out, problem->severity == SEVERITY_WARNING);
        place_pack(out, problem->place);
        buffer_string(out, problem->text);
    }
}

static void write_file(Writer *writer, const CsgFile *file) {
    Buffer *out = &writer->buffer;
    buffer_append(out, MAGIC, strlen(MAGIC));
    buffer_u32(out, VERSION);
    buffer_u64(out, file->source_checksum);
    buffer_u32(out, file->only_entities);
    write_problems(out, file->problems);
    target_pack(out, file->target);
    if (file->only_entities)
        return;
    buffer_u32(out, file->wide_format);
    write_array(writer, file->hull_boxes, MAX_HULLS, sizeof(Box));
    entities_pack(out, &file->entities);
    entities_pack(out, &file->groups);
    write_strings(writer, file->wads);
    write_strings(writer, file->folders);
    buffer_i32(out, file->bspx.count);
    for (int i = 0; i < file->bspx.count; i++) {
        buffer_string(out, file->bspx.at[i].name);
        write_array(writer, file->bspx.at[i].data.data, (int)file->bspx.at[i].data.size, 1);
    }
    write_textures(writer, &file->textures);
    start_block(writer, file->planes.count / 2);
    for (int i = 0; i < file->planes.count; i += 2) // the first of each pair
        put(writer, &file->planes.at[i], sizeof(Plane));
    write_array(writer, file->texinfos.at, file->texinfos.count, sizeof(BspTexinfo));
    buffer_i32(out, file->models.count);
    for (int i = 0; i < file->models.count; i++) {
        const CsgModel *model = &file->models.at[i];
        buffer_i32(out, model->entity);
        write_array(writer, &model->bounds, 1, sizeof(Box));
        for (int hull = 0; hull < MAX_HULLS; hull++)
            write_hull(writer, model->packed[hull].at, model->packed[hull].count);
    }
}

static bool stream_file(const void *file, FILE *stream) {
    Arena arena = {0};
    Writer writer = {.buffer.arena = &arena, .stream = stream};
    buffer_reserve(&writer.buffer, 2 * BATCH);
    setvbuf(stream, NULL, _IONBF, 0);
    write_file(&writer, file);
    pass_on(&writer, writer.buffer.data, writer.buffer.size);
    arena_free(&arena);
    return !writer.failed;
}

void csg_file_save(Log *log, const char *path, const CsgFile *file) {
    log_check_write(log, path, file_write_stream(path, stream_file, file));
}

typedef struct {
    CsgPackedBrush packed;
    const CsgHull *hull;
    int first_volume, first_face; // its places there
    bool is_sound;
} Parcel;

typedef struct {
    Reader in;
    Arena *arena;
    CsgFile file;
    ARRAY(Parcel) parcels;
} Loader;

static bool require(Loader *loader, bool truth) {
    loader->in.failed |= !truth;
    return !loader->in.failed;
}

static const void *read_block(Loader *loader, int *count, size_t size) {
    Reader *in = &loader->in;
    const int claimed = read_count(in, size);
    read_bytes(in, (ALIGNMENT - in->offset % ALIGNMENT) % ALIGNMENT);
    const Bytes block = read_bytes(in, (size_t)claimed * size);
    *count = in->failed ? 0 : claimed;
    return *count ? block.data : NULL;
}

// For an array that the caller may change.
static void *read_array(Loader *loader, int *count, int *capacity, size_t size) {
    const void *items = read_block(loader, count, size);
    *capacity = *count;
    return items ? arena_copy(loader->arena, items, (size_t)*count, size) : NULL;
}

#define READ_ARRAY(loader, array) \
    ((array)->at = read_array(loader, &(array)->count, &(array)->capacity, sizeof(*(array)->at)))

static Bytes read_lump(Loader *loader) {
    int size;
    const uint8_t *data = read_block(loader, &size, 1);
    return (Bytes){data, (size_t)size};
}

static void read_boxes(Loader *loader, Box *boxes, int wanted) {
    int count;
    const Box *stored = read_block(loader, &count, sizeof(Box));
    for (int i = 0; require(loader, count == wanted) && i < count; i++) {
        boxes[i] = stored[i];
        require(loader, csg_point_is_sound(stored[i].mins) && csg_point_is_sound(stored[i].maxs));
    }
}

static Strings read_strings(Loader *loader) {
    Strings strings;
    ARRAY_NEW(loader->arena, &strings, read_count(&loader->in, sizeof(int32_t)));
    for (int i = 0; i < strings.count; i++)
        strings.at[i] = read_string(&loader->in, loader->arena);
    return strings;
}

// Finds a hull's parcels, and makes room for what they hold.
static void read_hull(Loader *loader, CsgHull *hull) {
    enum { LEAST_SIZE = 16 }; // of a volume or a face
    Reader *in = &loader->in;
    int volumes = 0, faces = 0;
    for (int size; (size = read_count(in, 1)) != 0;) {
        Parcel parcel = {.hull = hull, .first_volume = volumes, .first_face = faces};
        CsgPackedBrush *packed = &parcel.packed;
        packed->volume_count = read_i32(in);
        packed->face_count = read_i32(in);
        const char *file = read_string(in, loader->arena);
        packed->file = *file ? file : NULL;
        packed->bytes = read_bytes(in, (size_t)size);
        if (!require(loader, is_index(packed->volume_count, size / LEAST_SIZE) &&
                                 is_index(packed->face_count, size / LEAST_SIZE)))
            break;
        volumes += packed->volume_count;
        faces += packed->face_count;
        ARRAY_PUSH(loader->arena, &loader->parcels, parcel);
    }
    *hull = (CsgHull){{NEW_RAW(loader->arena, CsgBrush, volumes), volumes, volumes},
                      {NEW_RAW(loader->arena, CsgFace, faces), faces, faces}};
}

static void unpack_task(void *context, int index, Worker *worker) {
    const Loader *loader = context;
    Parcel *parcel = &loader->parcels.at[index];
    parcel->is_sound = csg_brushes_unpack(&worker->arena, &loader->file, &parcel->packed,
                                          parcel->hull->brushes.at + parcel->first_volume,
                                          parcel->hull->faces.at + parcel->first_face);
}

static void read_bspx(Loader *loader) {
    CsgFile *file = &loader->file;
    ARRAY_NEW(loader->arena, &file->bspx, read_count(&loader->in, 2 * sizeof(int32_t)));
    for (int i = 0; i < file->bspx.count; i++) {
        BspxLump *lump = &file->bspx.at[i];
        const char *name = read_string(&loader->in, loader->arena);
        if (require(loader, name && strlen(name) < sizeof lump->name))
            memcpy(lump->name, name, strlen(name) + 1);
        lump->data = read_lump(loader);
    }
}

static void read_planes(Loader *loader) {
    int count;
    const Plane *stored = read_block(loader, &count, sizeof(Plane));
    Plane *planes = NEW_RAW(loader->arena, Plane, 2 * count);
    for (int i = 0; i < count; i++) {
        const Plane plane = planes[2 * i] = stored[i];
        planes[2 * i + 1] = plane_flipped(plane);
        require(loader, fabs(vec3_dot(plane.normal, plane.normal) - 1) < 1e-6 &&
                            fabs(plane.dist) < CSG_FARTHEST);
    }
    loader->file.planes = (Planes){planes, 2 * count, 2 * count};
}

static void read_textures(Loader *loader) {
    CsgFile *file = &loader->file;
    const bool has_palettes = file->target.game->format->has_palettes;
    require(loader,
            !texture_lump_read(loader->arena, file->texture_lump, has_palettes, &file->textures));
    READ_ARRAY(loader, &file->texinfos);
    for (int i = 0; i < file->texinfos.count; i++) {
        const BspTexinfo *texinfo = &file->texinfos.at[i];
        require(loader, is_index(texinfo->texture, file->textures.count));
        for (int k = 0; k < 8; k++)
            require(loader, isfinite(texinfo->axes[k / 4][k % 4]));
    }
}

static void read_models(Loader *loader, Worker *worker) {
    CsgFile *file = &loader->file;
    ARRAY_NEW(loader->arena, &file->models, read_count(&loader->in, sizeof(Box)));
    for (int i = 0; require(loader, file->models.count > 0) && i < file->models.count; i++) {
        CsgModel *model = &file->models.at[i];
        model->entity = read_i32(&loader->in);
        require(loader, is_index(model->entity, file->entities.count));
        read_boxes(loader, &model->bounds, 1);
        for (int hull = 0; hull < MAX_HULLS; hull++)
            read_hull(loader, &model->hulls[hull]);
    }
    if (!loader->in.failed)
        parallel_for(worker, loader->parcels.count, unpack_task, loader);
    for (int i = 0; i < loader->parcels.count; i++)
        require(loader, loader->parcels.at[i].is_sound);
}

static void read_problems(Loader *loader) {
    Problems *problems = &loader->file.problems;
    ARRAY_NEW(loader->arena, problems, read_count(&loader->in, 6 * sizeof(int32_t)));
    for (int i = 0; i < problems->count; i++) {
        problems->at[i].severity = read_u32(&loader->in) ? SEVERITY_WARNING : SEVERITY_NOTICE;
        problems->at[i].place = place_unpack(loader->arena, &loader->in);
        problems->at[i].text = read_string(&loader->in, loader->arena);
    }
}

uint64_t csg_file_source(Arena *arena, const char *path) {
    enum { SIZE = sizeof MAGIC - 1 + sizeof(uint32_t) + sizeof(uint64_t) };
    uint8_t *start = NEW(arena, uint8_t, SIZE);
    FILE *file = file_exists(path) ? platform_open(path, "rb") : NULL;
    if (!file)
        return 0;
    Reader in = {{start, fread(start, 1, SIZE, file)}, strlen(MAGIC)};
    fclose(file);
    return bytes_start_with(in.bytes, MAGIC) && read_u32(&in) == VERSION ? read_u64(&in) : 0;
}

CsgFile csg_file_read(Arena *arena, Worker *worker, Log *log, const char *path, Bytes bytes) {
    if (!bytes_start_with(bytes, MAGIC))
        log_fatal(log, place_in(path, 0), "this is not a file that csg wrote; run csg again");
    if ((uintptr_t)bytes.data % ALIGNMENT)
        bytes.data = arena_copy(arena, bytes.data, bytes.size, 1);
    Loader loader = {.in = {bytes, strlen(MAGIC)}, .arena = arena};
    Reader *in = &loader.in;
    CsgFile *file = &loader.file;
    if (read_u32(in) != VERSION)
        log_fatal(log, place_in(path, 0), "another version of csg wrote this file; run csg again");

    file->source_checksum = read_u64(in);
    file->only_entities = read_u32(in) != 0;
    read_problems(&loader);
    file->target = target_unpack(arena, in);
    if (file->only_entities && !in->failed && in->offset == bytes.size)
        return *file;
    require(&loader, !file->only_entities);
    file->wide_format = read_u32(in) != 0;
    read_boxes(&loader, file->hull_boxes, MAX_HULLS);
    file->entities = entities_unpack(arena, in);
    file->groups = entities_unpack(arena, in);
    file->wads = read_strings(&loader);
    file->folders = read_strings(&loader);
    read_bspx(&loader);
    file->texture_lump = read_lump(&loader);
    read_planes(&loader);
    read_textures(&loader);
    read_models(&loader, worker);
    if (!require(&loader, in->offset == bytes.size))
        log_fatal(log, place_in(path, 0), "the file is damaged or cut short; run csg again");
    return *file;
}
