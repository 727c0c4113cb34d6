// Planes, texinfos, side lists and points are stored as they lie in memory, on 8-byte boundaries,
// so that the reader uses them where they are. The rest is written field by field.
#include "common/format/csgfile.h"

#include "common/format/sidefile.h"
#include "common/sys/file.h"

#include <string.h>

#define MAGIC "BWCSG\r\n\032"
enum { VERSION = 4, ALIGNMENT = 8 };

// No real map comes near this, and squares of it are still far from overflow.
#define FARTHEST 1e7

typedef struct {
    Box bounds;
    int32_t side_count, contents, rank, detail, sight, file, line, entity, brush, has_point;
    Vec3 point;
} BrushRecord;

typedef struct {
    int32_t point_count, plane, texinfo, kind, detail, group;
} FaceRecord;

// Collects the bytes, and if it has a stream, passes them on before they outgrow the cache.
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

static void put(Writer *writer, const void *data, size_t size) {
    enum { BATCH = 64 << 10 };
    Buffer *buffer = &writer->buffer;
    if (writer->stream && buffer->size + size >= BATCH) {
        pass_on(writer, buffer->data, buffer->size);
        buffer->size = 0;
    }
    if (writer->stream && size >= BATCH)
        pass_on(writer, data, size);
    else
        buffer_append(buffer, data, size);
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

// Brushes come in long runs from one source file, so each run names its file once.
static void write_brushes(Writer *writer, const CsgBrushes *brushes) {
    Strings files = {0};
    int side_count = 0;
    start_block(writer, brushes->count);
    for (int i = 0; i < brushes->count; i++) {
        const CsgBrush *brush = &brushes->at[i];
        const Place place = brush->place;
        if (place.file && (!files.count || files.at[files.count - 1] != place.file))
            ARRAY_PUSH(writer->buffer.arena, &files, place.file);
        const BrushRecord record = {brush->bounds,
                                    brush->sides.count,
                                    brush->contents,
                                    brush->rank,
                                    brush->detail,
                                    (int32_t)brush->sight,
                                    place.file ? files.count - 1 : -1,
                                    place.line,
                                    place.entity,
                                    place.brush,
                                    place.has_point,
                                    vec3_widen(place.point)};
        put(writer, &record, sizeof record);
        side_count += brush->sides.count;
    }
    start_block(writer, side_count);
    for (int i = 0; i < brushes->count; i++)
        put(writer, brushes->at[i].sides.at, (size_t)brushes->at[i].sides.count * sizeof(int));
    write_strings(writer, files);
}

static void write_faces(Writer *writer, const CsgFaces *faces) {
    int point_count = 0;
    start_block(writer, faces->count);
    for (int i = 0; i < faces->count; i++) {
        const CsgFace *face = &faces->at[i];
        const FaceRecord record = {face->winding.count, face->plane,  face->texinfo,
                                   (int32_t)face->kind, face->detail, face->group};
        put(writer, &record, sizeof record);
        point_count += face->winding.count;
    }
    start_block(writer, point_count);
    for (int i = 0; i < faces->count; i++) {
        const Winding winding = faces->at[i].winding;
        put(writer, winding.points, (size_t)winding.count * sizeof(Vec3));
    }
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
    write_array(writer, file->texture_lump.data, (int)file->texture_lump.size, 1);
    write_array(writer, file->planes.at, file->planes.count, sizeof(Plane));
    write_array(writer, file->texinfos.at, file->texinfos.count, sizeof(BspTexinfo));
    buffer_i32(out, file->models.count);
    for (int i = 0; i < file->models.count; i++) {
        const CsgModel *model = &file->models.at[i];
        buffer_i32(out, model->entity);
        write_array(writer, &model->bounds, 1, sizeof(Box));
        for (int hull = 0; hull < MAX_HULLS; hull++) {
            write_brushes(writer, &model->hulls[hull].brushes);
            write_faces(writer, &model->hulls[hull].faces);
        }
    }
}

Bytes csg_file_write(Arena *arena, const CsgFile *file) {
    Writer writer = {.buffer.arena = arena};
    write_file(&writer, file);
    return buffer_bytes(&writer.buffer);
}

static bool stream_file(const void *file, FILE *stream) {
    Arena arena = {0};
    Writer writer = {.buffer.arena = &arena, .stream = stream};
    write_file(&writer, file);
    pass_on(&writer, writer.buffer.data, writer.buffer.size);
    arena_free(&arena);
    return !writer.failed;
}

void csg_file_save(Log *log, const char *path, const CsgFile *file) {
    log_check_write(log, path, file_write_stream(path, stream_file, file));
}

typedef struct {
    Reader in;
    Arena *arena;
    CsgFile file;
} Loader;

static bool require(Loader *loader, bool truth) {
    loader->in.failed |= !truth;
    return !loader->in.failed;
}

static bool is_index(int index, int count) {
    return index >= 0 && index < count;
}

static bool is_point(Vec3 point) {
    return fabs(point.x) < FARTHEST && fabs(point.y) < FARTHEST && fabs(point.z) < FARTHEST;
}

static bool is_box(Box box) {
    return is_point(box.mins) && is_point(box.maxs);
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
        require(loader, is_box(stored[i]));
    }
}

static Strings read_strings(Loader *loader) {
    Strings strings;
    ARRAY_NEW(loader->arena, &strings, read_count(&loader->in, sizeof(int32_t)));
    for (int i = 0; i < strings.count; i++)
        strings.at[i] = read_string(&loader->in, loader->arena);
    return strings;
}

static CsgBrushes read_brushes(Loader *loader) {
    int count;
    const BrushRecord *records = read_block(loader, &count, sizeof(BrushRecord));
    Ints sides;
    READ_ARRAY(loader, &sides);
    const Strings files = read_strings(loader);
    for (int i = 0; i < sides.count; i++)
        require(loader, is_index(sides.at[i], loader->file.planes.count));

    CsgBrushes brushes;
    ARRAY_NEW(loader->arena, &brushes, count);
    for (int i = 0, used = 0; i < count; used += records[i++].side_count) {
        const BrushRecord *r = &records[i];
        if (!require(loader, r->side_count >= 4 && r->side_count <= sides.count - used &&
                                 is_box(r->bounds) && is_box((Box){r->point, r->point}) &&
                                 r->detail >= 0 && r->rank >= 0 && r->contents <= CONTENTS_EMPTY &&
                                 r->contents >= CONTENTS_LADDER &&
                                 is_index(r->sight, SIGHT_BLOCKED + 1) && r->file >= -1 &&
                                 r->file < files.count))
            break;
        brushes.at[i] = (CsgBrush){
            .sides = {sides.at + used, r->side_count, r->side_count},
            .bounds = r->bounds,
            .contents = r->contents,
            .rank = r->rank,
            .detail = r->detail,
            .sight = (CsgSight)r->sight,
            .place = {r->file < 0 ? NULL : files.at[r->file], r->line, r->entity, r->brush,
                      r->has_point != 0, vec3_narrow(r->point)},
        };
    }
    return brushes;
}

static CsgFaces read_faces(Loader *loader) {
    const CsgFile *file = &loader->file;
    int count, point_count;
    const FaceRecord *records = read_block(loader, &count, sizeof(FaceRecord));
    const Vec3 *points = read_block(loader, &point_count, sizeof(Vec3));
    for (int i = 0; i < point_count; i++)
        require(loader, is_point(points[i]));

    CsgFaces faces;
    ARRAY_NEW(loader->arena, &faces, count);
    for (int i = 0, used = 0; i < count; used += records[i++].point_count) {
        const FaceRecord *r = &records[i];
        const bool stored = r->kind == FACE_DRAWN || r->kind == FACE_UNLISTED;
        if (!require(loader,
                     r->point_count >= 3 && r->point_count <= point_count - used &&
                         is_index(r->plane, file->planes.count) &&
                         is_index(r->kind, FACE_STEER + 1) && r->detail >= 0 &&
                         (stored ? is_index(r->texinfo, file->texinfos.count) : r->texinfo == -1) &&
                         r->group >= -1 && r->group < file->groups.count))
            break;
        faces.at[i] = (CsgFace){{points + used, r->point_count},
                                r->plane,
                                r->texinfo,
                                (CsgFaceKind)r->kind,
                                r->detail,
                                r->group};
    }
    return faces;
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
    Planes *planes = &loader->file.planes;
    READ_ARRAY(loader, planes);
    for (int i = 0; require(loader, planes->count % 2 == 0) && i < planes->count; i += 2) {
        const Plane plane = planes->at[i], twin = plane_flipped(planes->at[i + 1]);
        require(loader, fabs(vec3_dot(plane.normal, plane.normal) - 1) < 1e-6 &&
                            fabs(plane.dist) < FARTHEST && plane.dist == twin.dist &&
                            vec3_equal(plane.normal, twin.normal));
    }
}

static void read_textures(Loader *loader) {
    CsgFile *file = &loader->file;
    Miptexes textures = {0};
    const bool has_palettes = file->target.game->format->has_palettes;
    require(loader, !texture_lump_read(loader->arena, file->texture_lump, has_palettes, &textures));
    READ_ARRAY(loader, &file->texinfos);
    for (int i = 0; i < file->texinfos.count; i++) {
        const BspTexinfo *texinfo = &file->texinfos.at[i];
        require(loader, is_index(texinfo->texture, textures.count));
        for (int k = 0; k < 8; k++)
            require(loader, isfinite(texinfo->axes[k / 4][k % 4]));
    }
}

static void read_models(Loader *loader) {
    CsgFile *file = &loader->file;
    ARRAY_NEW(loader->arena, &file->models, read_count(&loader->in, sizeof(Box)));
    for (int i = 0; require(loader, file->models.count > 0) && i < file->models.count; i++) {
        CsgModel *model = &file->models.at[i];
        model->entity = read_i32(&loader->in);
        require(loader, is_index(model->entity, file->entities.count));
        read_boxes(loader, &model->bounds, 1);
        for (int hull = 0; hull < MAX_HULLS; hull++) {
            model->hulls[hull].brushes = read_brushes(loader);
            model->hulls[hull].faces = read_faces(loader);
        }
    }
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

CsgFile csg_file_read(Arena *arena, Log *log, const char *path, Bytes bytes) {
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
    read_models(&loader);
    if (!require(&loader, in->offset == bytes.size))
        log_fatal(log, place_in(path, 0), "the file is damaged or cut short; run csg again");
    return *file;
}
