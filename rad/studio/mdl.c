// Reads the triangles of a studio model, checking every offset and index on the way.
#include "rad/studio/studio.h"

// The sizes of the format's records, and where in each lie the fields that are read. A table's
// count is followed by its offset unless that is listed too.
enum { HEADER_SIZE = 244, VERSION = 10, AT_VERSION = 4, AT_BONES = 140, AT_SEQUENCES = 164 };
enum { AT_TEXTURES = 180, AT_SKIN_SLOTS = 192, AT_SKIN_FAMILIES = 196, AT_PARTS = 204 };
enum { BONE_SIZE = 112, BONE_PARENT = 32, BONE_VALUES = 64, BONE_SCALES = 88 };
enum { SEQUENCE_SIZE = 176, SEQUENCE_TRACKS = 124, SEQUENCE_GROUP = 156, TRACKS_SIZE = 12 };
enum { TEXTURE_SIZE = 80, TEXTURE_FLAGS = 64, TEXTURE_WIDTH = 68, TEXTURE_HEIGHT = 72 };
enum { TEXTURE_PIXELS = 76, FLAG_ADDITIVE = 0x20, FLAG_MASKED = 0x40 };
enum { PART_SIZE = 76, PART_SUBMODEL_COUNT = 64, PART_BASE = 68, PART_SUBMODELS = 72 };
enum {
    SUBMODEL_SIZE = 112,
    SUBMODEL_MESHES = 72,
    SUBMODEL_VERTEX_COUNT = 80,
    SUBMODEL_VERTEX_BONES = 84
};
enum {
    SUBMODEL_VERTICES = 88,
    MESH_SIZE = 20,
    MESH_STRIPS = 4,
    MESH_SKIN_SLOT = 8,
    CORNER_SIZE = 8
};

// Records may be shared, so a small file could ask for any amount of work.
enum { MAX_RECORDS_READ = 4 * MAX_MDL_TRIANGLES };

// No model comes near, and a chain of bones of such numbers stays finite.
#define LARGEST_NUMBER 1e6

// After a fault every read gives 0 and every table is empty, so that only the end need check.
typedef struct {
    Bytes bytes;
    const char **fault;
} MdlFile;

typedef struct {
    int64_t offset;
    int count, size;
} MdlTable;

typedef struct {
    Arena *arena;
    MdlFile model, textures;
    Pose *bones;
    int bone_count;
    MdlTable skin_slots; // of the chosen family
    int records_read;
    MdlTriangles triangles;
} MdlReader;

static void fail(MdlFile file, const char *fault) {
    if (!*file.fault)
        *file.fault = fault;
}

static bool holds(MdlFile file, int64_t offset, int64_t size) {
    if (!bytes_hold(file.bytes, offset, size))
        fail(file, "it is cut short, or an offset in it is wrong");
    return !*file.fault;
}

static int32_t int_at(MdlFile file, int64_t offset) {
    return holds(file, offset, 4) ? (int32_t)load_u32(file.bytes.data + offset) : 0;
}

static int16_t short_at(MdlFile file, int64_t offset) {
    return (int16_t)(holds(file, offset, 2) ? load_u16(file.bytes.data + offset) : 0);
}

static double real_at(MdlFile file, int64_t offset) {
    if (!holds(file, offset, 4))
        return 0;
    const double value = read_f32(&(Reader){file.bytes, (size_t)offset, false});
    if (fabs(value) < LARGEST_NUMBER)
        return value;
    fail(file, "a coordinate is not a reasonable number");
    return 0;
}

static MdlTable table_of(MdlFile file, int64_t offset, int count, int size) {
    return (MdlTable){offset, count && holds(file, offset, (int64_t)count * size) ? count : 0,
                      size};
}

static MdlTable table_at(MdlFile file, int64_t field, int size) {
    return table_of(file, int_at(file, field + 4), int_at(file, field), size);
}

static int64_t record(MdlFile file, MdlTable table, int index) {
    if (index < 0 || index >= table.count)
        fail(file, "it uses a bone, vertex or texture that it does not have");
    return table.offset + (int64_t)index * table.size;
}

static bool may_read_on(MdlReader *reader) {
    if (reader->records_read++ > MAX_RECORDS_READ || reader->triangles.count > MAX_MDL_TRIANGLES)
        fail(reader->model, "it has more than 262144 triangles");
    return !*reader->model.fault;
}

static void check_header(MdlFile file) {
    if (!bytes_start_with(file.bytes, "IDST"))
        fail(file, "it is not a studio model");
    if (int_at(file, AT_VERSION) != VERSION)
        fail(file, "it is not of version 10");
    holds(file, 0, HEADER_SIZE);
}

Pose pose_of_angles(Vec3 angles, Vec3 origin) {
    const Vec3 left = vec3_of_angles(angles.z + 90, 0),
               up = vec3_of_angles(angles.z, 90 - angles.y);
    const double cosine = cos_degrees(angles.x), sine = sin_degrees(angles.x);
    return (Pose){{vec3_of_angles(angles.z, -angles.y),
                   vec3_step(vec3_scale(left, cosine), up, sine),
                   vec3_step(vec3_scale(up, cosine), left, -sine)},
                  origin};
}

// A bone has six channels, of position and then of angle. Each has a rest value, and may have a
// track, whose first value follows its two bytes of run lengths. `tracks` is -1 for none.
static Pose bone_pose(MdlFile file, int64_t bone, int64_t tracks) {
    double values[6];
    for (int i = 0; i < 6; i++) {
        const int track = tracks < 0 ? 0 : (uint16_t)short_at(file, tracks + 2 * i);
        values[i] = real_at(file, bone + BONE_VALUES + 4 * i);
        if (track)
            values[i] +=
                short_at(file, tracks + track + 2) * real_at(file, bone + BONE_SCALES + 4 * i);
    }
    return pose_of_angles(vec3_scale(vec3(values[3], values[4], values[5]), 180 / PI),
                          vec3(values[0], values[1], values[2]));
}

static void read_bones(MdlReader *reader) {
    const MdlFile file = reader->model;
    const MdlTable bones = table_at(file, AT_BONES, BONE_SIZE);
    const MdlTable sequences = table_at(file, AT_SEQUENCES, SEQUENCE_SIZE);
    if (bones.count > MAX_MDL_BONES)
        fail(file, "it has more than 256 bones");
    // A sequence that lives in another file leaves the bones at rest.
    const bool is_posed = sequences.count && !int_at(file, sequences.offset + SEQUENCE_GROUP);
    const MdlTable tracks =
        table_of(file, is_posed ? int_at(file, sequences.offset + SEQUENCE_TRACKS) : 0,
                 is_posed ? bones.count : 0, TRACKS_SIZE);
    reader->bones = NEW(reader->arena, Pose, min_int(bones.count, MAX_MDL_BONES));
    for (int i = 0; i < bones.count && !*file.fault; i++, reader->bone_count++) {
        const int64_t bone = record(file, bones, i);
        const int parent = int_at(file, bone + BONE_PARENT);
        Pose pose = bone_pose(file, bone, is_posed ? record(file, tracks, i) : -1);
        if (parent < -1 || parent >= i) {
            fail(file, "a bone comes before its parent");
        } else if (parent >= 0) {
            const Pose *above = &reader->bones[parent];
            for (int axis = 0; axis < 3; axis++)
                pose.axes[axis] = pose_turn(above, pose.axes[axis]);
            pose.origin = pose_point(above, pose.origin);
        }
        reader->bones[i] = pose;
    }
}

// The first family stands in for one that the model lacks.
static MdlTable skin_slots(MdlFile file, int skin) {
    const int slots = int_at(file, AT_SKIN_SLOTS);
    const int family = skin > 0 && skin < int_at(file, AT_SKIN_FAMILIES) ? skin : 0;
    if (slots < 0 || slots > INT16_MAX)
        fail(file, "its table of skins is damaged");
    return table_of(
        file, int_at(file, AT_SKIN_FAMILIES + 4) + (int64_t)family * (uint16_t)slots * 2, slots, 2);
}

static MdlSkin read_skin(const MdlReader *reader, int slot) {
    const MdlFile file = reader->textures;
    const int index = short_at(file, record(file, reader->skin_slots, slot));
    const int64_t texture = record(file, table_at(file, AT_TEXTURES, TEXTURE_SIZE), index);
    const int flags = int_at(file, texture + TEXTURE_FLAGS);
    MdlSkin skin = {.width = int_at(file, texture + TEXTURE_WIDTH),
                    .height = int_at(file, texture + TEXTURE_HEIGHT),
                    .is_masked = flags & FLAG_MASKED,
                    .is_additive = flags & FLAG_ADDITIVE};
    const int pixels = int_at(file, texture + TEXTURE_PIXELS);
    if (skin.is_masked && (skin.width <= 0 || skin.height <= 0))
        fail(file, "a texture has no size");
    if (skin.is_masked && holds(file, pixels, (int64_t)skin.width * skin.height))
        skin.pixels = file.bytes.data + pixels;
    return skin;
}

// One of the alternatives for a part of the body.
typedef struct {
    MdlTable vertices, vertex_bones;
} Submodel;

static void read_corner(const MdlReader *reader, const Submodel *submodel, int64_t corner,
                        MdlTriangle *triangle, int i) {
    const MdlFile file = reader->model;
    const int index = (uint16_t)short_at(file, corner);
    const int64_t vertex = record(file, submodel->vertices, index);
    const int64_t owner = record(file, submodel->vertex_bones, index);
    const int bone = holds(file, owner, 1) ? file.bytes.data[owner] : 0;
    record(file, (MdlTable){.count = reader->bone_count}, bone);
    if (*file.fault)
        return;
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.v[axis] = real_at(file, vertex + 4 * axis);
    triangle->corners[i] = pose_point(&reader->bones[bone], point);
    triangle->texels[i][0] = short_at(file, corner + 4);
    triangle->texels[i][1] = short_at(file, corner + 6);
}

// Runs of corners, each after its count: a strip, or if the count is negative a fan. 0 ends them.
static void read_mesh(MdlReader *reader, const Submodel *submodel, int64_t mesh) {
    const MdlFile file = reader->model;
    MdlTriangle triangle = {.skin = read_skin(reader, int_at(file, mesh + MESH_SKIN_SLOT))};
    int64_t at = int_at(file, mesh + MESH_STRIPS);
    for (int count; (count = short_at(file, at));) {
        const bool is_fan = count < 0;
        at += 2;
        for (int i = 0; i < (is_fan ? -count : count) && may_read_on(reader);
             i++, at += CORNER_SIZE) {
            // Each corner takes the place of the oldest that is free to go.
            read_corner(reader, submodel, at, &triangle, is_fan && i ? 2 - i % 2 : i % 3);
            if (i >= 2)
                ARRAY_PUSH(reader->arena, &reader->triangles, triangle);
        }
    }
}

// `body` holds a digit for each part, in a base of the part's own.
static void read_part(MdlReader *reader, int64_t part, int body) {
    const MdlFile file = reader->model;
    const MdlTable submodels = table_of(file, int_at(file, part + PART_SUBMODELS),
                                        int_at(file, part + PART_SUBMODEL_COUNT), SUBMODEL_SIZE);
    if (!submodels.count)
        return;
    const int digit =
        max_int(body, 0) / max_int(int_at(file, part + PART_BASE), 1) % submodels.count;
    const int64_t chosen = record(file, submodels, digit);
    const int vertices = int_at(file, chosen + SUBMODEL_VERTEX_COUNT);
    const Submodel submodel = {
        table_of(file, int_at(file, chosen + SUBMODEL_VERTICES), vertices, 12),
        table_of(file, int_at(file, chosen + SUBMODEL_VERTEX_BONES), vertices, 1)};
    const MdlTable meshes = table_at(file, chosen + SUBMODEL_MESHES, MESH_SIZE);
    for (int i = 0; i < meshes.count && may_read_on(reader); i++)
        read_mesh(reader, &submodel, record(file, meshes, i));
}

bool mdl_needs_texture_file(Bytes model) {
    const char *fault = NULL;
    const MdlFile file = {model, &fault};
    check_header(file);
    return !int_at(file, AT_TEXTURES) && !fault;
}

const char *mdl_read(Arena *arena, Bytes model, Bytes textures, int body, int skin,
                     MdlTriangles *triangles) {
    const char *fault = NULL;
    MdlReader reader = {arena, {model, &fault}, {textures, &fault}};
    check_header(reader.model);
    check_header(reader.textures);
    read_bones(&reader);
    reader.skin_slots = skin_slots(reader.textures, skin);
    const MdlTable parts = table_at(reader.model, AT_PARTS, PART_SIZE);
    for (int i = 0; i < parts.count && may_read_on(&reader); i++)
        read_part(&reader, record(reader.model, parts, i), body);
    *triangles = fault ? (MdlTriangles){0} : reader.triangles;
    return fault;
}
