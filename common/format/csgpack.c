// One brush of one hull, with its faces, as x.csg holds it:
//
//     BrushRecord, [its place's point], [its bounds, its sides]
//     for each face: FaceRecord, [its texinfo and group], its points
//
// Four faces in five lie on the grid, and their points take a quarter of the room as integers.
#include "common/format/csgfile.h"

#include <string.h>

typedef struct {
    int32_t side_count, face_count, detail, line, entity, brush;
    int8_t contents;
    uint8_t rank, sight, flags;
} BrushRecord;

typedef struct {
    int32_t plane;
    uint32_t form; // from the lowest bits: flags, its kind, its count of points
} FaceRecord;

enum { ON_GRID = 1, HAS_POINT = 2, HAS_SURFACE = 4 };
enum { KIND_SHIFT = 3, KIND_MASK = 7, COUNT_SHIFT = 6 };

typedef int16_t GridPoint[3];

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void put(uint8_t **out, const void *data, size_t size) {
    memcpy(*out, data, size);
    *out += size;
}

// Returns ON_GRID if they went as integers, which must give every bit back, even the sign of a 0.
static unsigned put_points(uint8_t **out, const Vec3 *points, int count) {
    uint8_t *at = *out;
    uint64_t lost = 0;
    for (int i = 0; i < count; i++) {
        const Vec3 point = points[i];
        const int16_t x = (int16_t)(int32_t)point.x, y = (int16_t)(int32_t)point.y,
                      z = (int16_t)(int32_t)point.z;
        lost |= (bits_of(x) ^ bits_of(point.x)) | (bits_of(y) ^ bits_of(point.y)) |
                (bits_of(z) ^ bits_of(point.z));
        put(&at, &x, sizeof x);
        put(&at, &y, sizeof y);
        put(&at, &z, sizeof z);
    }
    if (lost) {
        put(out, points, (size_t)count * sizeof *points);
        return 0;
    }
    *out = at;
    return ON_GRID;
}

static void put_volume(uint8_t **out, const CsgBrush *volume, int face_count) {
    const Place *place = &volume->place;
    BrushRecord record = {volume->sides.count,
                          face_count,
                          volume->detail,
                          place->line,
                          place->entity,
                          place->brush,
                          (int8_t)volume->contents,
                          (uint8_t)volume->rank,
                          (uint8_t)volume->sight,
                          place->has_point ? HAS_POINT : 0};
    uint8_t *const start = *out;
    *out += sizeof record;
    if (place->has_point)
        put(out, &place->point, sizeof place->point);
    if (volume->sides.count) {
        record.flags |=
            (uint8_t)put_points(out, (Vec3[]){volume->bounds.mins, volume->bounds.maxs}, 2);
        put(out, volume->sides.at, (size_t)volume->sides.count * sizeof(int));
    }
    memcpy(start, &record, sizeof record);
}

static void put_face(uint8_t **out, const CsgFace *face) {
    FaceRecord record = {face->plane, (uint32_t)face->winding.count << COUNT_SHIFT |
                                          (uint32_t)face->kind << KIND_SHIFT};
    uint8_t *const start = *out;
    *out += sizeof record;
    if (face->texinfo >= 0 || face->group >= 0) {
        record.form |= HAS_SURFACE;
        put(out, &face->texinfo, sizeof face->texinfo);
        put(out, &face->group, sizeof face->group);
    }
    record.form |= put_points(out, face->winding.points, face->winding.count);
    memcpy(start, &record, sizeof record);
}

CsgPackedBrush csg_brush_pack(Worker *worker, const CsgBrush *volume, const CsgFaces *faces) {
    if (!volume->sides.count && !faces->count)
        return (CsgPackedBrush){0};
    size_t room = sizeof(BrushRecord) + sizeof(Vec3f) + sizeof(Box) +
                  (size_t)volume->sides.count * sizeof(int);
    for (int i = 0; i < faces->count; i++)
        room += sizeof(FaceRecord) + 2 * sizeof(int) +
                (size_t)faces->at[i].winding.count * sizeof(Vec3);
    uint8_t *const start = NEW_RAW(&worker->scratch, uint8_t, room), *out = start;
    put_volume(&out, volume, faces->count);
    for (int i = 0; i < faces->count; i++)
        put_face(&out, &faces->at[i]);
    const size_t size = (size_t)(out - start);
    return (CsgPackedBrush){{COPY(&worker->arena, uint8_t, start, size), size},
                            volume->place.file,
                            volume->sides.count > 0,
                            faces->count};
}

typedef struct {
    const uint8_t *at, *end;
    Arena *arena;
    const CsgFile *file;
} Unpacker;

static bool holds(const Unpacker *in, size_t count, size_t size) {
    return count <= (size_t)(in->end - in->at) / size;
}

static bool take(Unpacker *in, void *data, size_t size) {
    if (!holds(in, size, 1))
        return false;
    memcpy(data, in->at, size);
    in->at += size;
    return true;
}

static bool take_points(Unpacker *in, unsigned flags, Vec3 *points, int count) {
    bool sound = true;
    for (int i = 0; i < count && sound; i++) {
        GridPoint whole;
        if (!(flags & ON_GRID))
            sound = take(in, &points[i], sizeof(Vec3)) && csg_point_is_sound(points[i]);
        else if ((sound = take(in, whole, sizeof whole)))
            points[i] = vec3(whole[0], whole[1], whole[2]);
    }
    return sound;
}

static bool take_volume(Unpacker *in, const BrushRecord *record, Place place, CsgBrush *volume) {
    const int count = record->side_count;
    Vec3 corners[2];
    if (!take_points(in, record->flags, corners, 2) || count < 4 ||
        !holds(in, (size_t)count, sizeof(int)))
        return false;
    *volume = (CsgBrush){.sides = {NEW_RAW(in->arena, int, count), count, count},
                         .bounds = {corners[0], corners[1]},
                         .contents = record->contents,
                         .rank = record->rank,
                         .detail = record->detail,
                         .sight = (CsgSight)record->sight,
                         .place = place};
    for (int i = 0; i < count; i++)
        if (!take(in, &volume->sides.at[i], sizeof(int)) ||
            !is_index(volume->sides.at[i], in->file->planes.count))
            return false;
    return volume->contents <= CONTENTS_EMPTY && volume->contents >= CONTENTS_LADDER &&
           record->sight <= SIGHT_BLOCKED;
}

static bool take_face(Unpacker *in, int detail, CsgFace *face) {
    FaceRecord record;
    int surface[2] = {-1, -1};
    if (!take(in, &record, sizeof record) ||
        (record.form & HAS_SURFACE && !take(in, surface, sizeof surface)))
        return false;
    const int count = (int)(record.form >> COUNT_SHIFT);
    const unsigned kind = record.form >> KIND_SHIFT & KIND_MASK;
    if (count < 3 || !holds(in, (size_t)count, sizeof(GridPoint)) || kind > FACE_STEER)
        return false;
    Vec3 *points = NEW_RAW(in->arena, Vec3, count);
    *face =
        (CsgFace){{points, count}, record.plane, surface[0], (CsgFaceKind)kind, detail, surface[1]};
    const CsgFile *file = in->file;
    const bool stored = kind == FACE_DRAWN || kind == FACE_UNLISTED;
    return take_points(in, record.form, points, count) &&
           is_index(face->plane, file->planes.count) &&
           (stored ? is_index(face->texinfo, file->texinfos.count) : face->texinfo == -1) &&
           face->group >= -1 && face->group < file->groups.count;
}

bool csg_brushes_unpack(Arena *arena, const CsgFile *file, const CsgPackedBrush *packed,
                        CsgBrush *volumes, CsgFace *faces) {
    Unpacker in = {packed->bytes.data, packed->bytes.data + packed->bytes.size, arena, file};
    int volumes_left = packed->volume_count, faces_left = packed->face_count;
    for (BrushRecord record; take(&in, &record, sizeof record);) {
        Place place = {packed->file, record.line, record.entity, record.brush,
                       (record.flags & HAS_POINT) != 0};
        if (place.has_point && !(take(&in, &place.point, sizeof place.point) &&
                                 csg_point_is_sound(vec3_widen(place.point))))
            return false;
        if (record.detail < 0 ||
            (record.side_count && !(volumes_left-- && take_volume(&in, &record, place, volumes++))))
            return false;
        for (int i = 0; i < record.face_count; i++)
            if (!faces_left-- || !take_face(&in, record.detail, faces++))
                return false;
    }
    return in.at == in.end && !volumes_left && !faces_left;
}
