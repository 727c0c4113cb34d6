// What every reader of a map needs: its limits, its texture names, and the ways in which editors
// say how a texture lies on a face. Also the moving of brushes with their textures locked to them.
#include "csg/map.h"

#include "common/sys/file.h"

#include <string.h>

int name_table_find(Arena *arena, NameTable *table, const char *name) {
    const uint64_t hash = hash_text_alike(name);
    for (HashProbe p = hash_probe(&table->lookup, hash); hash_next(&p);)
        if (text_equal(table->names.at[p.index], name))
            return p.index;
    hash_insert(arena, &table->lookup, hash, table->names.count);
    return ARRAY_PUSH(arena, &table->names, name);
}

void map_check_limit(Log *log, Place place, int count, int limit, const char *what) {
    if (count > limit)
        log_fatal(log, place, "there are more than %d %s, which is the limit; split or simplify it",
                  limit, what);
}

int map_texture_index(Arena *arena, Map *map, Bytes name) {
    const char *letters = (const char *)name.data;
    uint64_t hash = 0;
    for (size_t i = 0; i < name.size; i++)
        hash = hash * 31 + (uint8_t)char_lower(letters[i]);
    hash = hash_u64(hash);
    for (HashProbe p = hash_probe(&map->texture_lookup, hash); hash_next(&p);) {
        const char *known = map->textures.at[p.index];
        if (strlen(known) == name.size && text_starts_alike(letters, known))
            return p.index;
    }
    const char *copy = text_copy_n(arena, letters, name.size);
    const int index = ARRAY_PUSH(arena, &map->textures, copy);
    hash_insert(arena, &map->texture_lookup, hash, index);
    return index;
}

Entities map_keys(Arena *arena, const Map *map) {
    Entities keys;
    ARRAY_NEW(arena, &keys, map->entities.count);
    for (int i = 0; i < keys.count; i++)
        keys.at[i] = map->entities.at[i].keys;
    return keys;
}

const char *map_find_file(Arena *arena, const char *from, const char *name) {
    const char *beside = file_find(arena, path_join(arena, path_folder(arena, from), name));
    return beside ? beside : file_find(arena, name);
}

// The area that a projection must give a unit of its face, for axes of unit length. Below this one
// texel would be smeared across the whole world.
#define LEAST_COVER 1e-4
enum { QUARK_TEXELS = 128 };

static TextureAxis scaled_axis(Vec3 axis, TextureAlignment alignment, int which) {
    const double scale = alignment.scale[which] != 0 ? alignment.scale[which] : 1;
    return (TextureAxis){vec3(axis.x / scale, axis.y / scale, axis.z / scale),
                         alignment.offset[which]};
}

TextureProjection projection_valve(Vec3 u, Vec3 v, TextureAlignment alignment) {
    return (TextureProjection){scaled_axis(u, alignment, 0), scaled_axis(v, alignment, 1)};
}

TextureProjection projection_standard(Vec3 normal, TextureAlignment alignment,
                                      bool last_axis_wins) {
    const Vec3 size = vec3_abs(normal);
    int facing = 2;
    for (int axis = 0; axis < 2; axis++)
        if (size.v[axis] > size.v[facing] || (last_axis_wins && size.v[axis] == size.v[facing]))
            facing = axis;

    const int across = facing == 0 ? 1 : 0, up = facing == 2 ? 1 : 2;
    const bool turned = alignment.rotation != 0;
    const double cosine = turned ? cos_degrees(alignment.rotation) : 1;
    const double sine = turned ? sin_degrees(alignment.rotation) : 0;
    Vec3 u = {0}, v = {0};
    u.v[across] = cosine;
    u.v[up] = sine;
    v.v[across] = sine;
    v.v[up] = -cosine;
    return projection_valve(u, v, alignment);
}

// The axis within the face that gains `texels` along `edge`, and nothing along `other`.
static TextureAxis dual_axis(Vec3 corner, Vec3 edge, Vec3 other, double texels) {
    const Vec3 across = vec3_cross(vec3_cross(other, edge), other);
    const double gain = vec3_dot(across, edge);
    const Vec3 axis = vec3_scale(across, gain != 0 ? texels / gain : 0);
    return (TextureAxis){axis, -vec3_dot(axis, corner)};
}

TextureProjection projection_of_points(const Vec3 points[3], int down) {
    const Vec3 s = vec3_sub(points[3 - down], points[0]), t = vec3_sub(points[down], points[0]);
    return (TextureProjection){dual_axis(points[0], s, t, QUARK_TEXELS),
                               dual_axis(points[0], t, s, -QUARK_TEXELS)};
}

TextureProjection projection_of_matrix(Vec3 normal, const Vec3 rows[2]) {
    normal = vec3_unit(normal);
    const bool level =
        fabs(normal.x) < 1e-6 && fabs(normal.y) < 1e-6; // as other compilers decide it
    const Vec3 right = level ? vec3(0, 1, 0) : vec3_unit(vec3(-normal.y, normal.x, 0));
    const Vec3 down = vec3_cross(right, normal);
    return (TextureProjection){
        {vec3_step(vec3_scale(right, rows[0].x), down, rows[0].y), rows[0].z},
        {vec3_step(vec3_scale(right, rows[1].x), down, rows[1].y), rows[1].z},
    };
}

// Far beyond any scale or offset that an editor offers, and well within a float. False for a NaN.
static bool is_reasonable(TextureAxis axis) {
    const double length = vec3_length(axis.axis);
    return length > 1e-9 && length < 1e6 && fabs(axis.offset) < 1e9;
}

bool projection_covers(TextureProjection projection, Vec3 normal) {
    if (!is_reasonable(projection.s) || !is_reasonable(projection.t))
        return false;
    const Vec3 facing = vec3_cross(vec3_unit(projection.s.axis), vec3_unit(projection.t.axis));
    return fabs(vec3_dot(facing, normal)) > LEAST_COVER;
}

static Vec3 turned_about(Vec3 vector, int axis, double degrees) {
    if (degrees == 0)
        return vector;
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const double cosine = cos_degrees(degrees), sine = sin_degrees(degrees);
    Vec3 result = vector;
    result.v[u] = vector.v[u] * cosine - vector.v[v] * sine;
    result.v[v] = vector.v[u] * sine + vector.v[v] * cosine;
    return result;
}

static Vec3 turned(Vec3 vector, Vec3 angles) {
    return turned_about(turned_about(turned_about(vector, 0, angles.z), 1, angles.x), 2, angles.y);
}

Vec3 transform_point(const MapTransform *transform, Vec3 point) {
    return vec3_add(turned(vec3_mul(point, transform->scale), transform->angles), transform->move);
}

static TextureAxis transform_axis(const MapTransform *transform, TextureAxis old) {
    const Vec3 scale = transform->scale;
    const Vec3 axis = turned(vec3(old.axis.x / scale.x, old.axis.y / scale.y, old.axis.z / scale.z),
                             transform->angles);
    return (TextureAxis){axis, old.offset - vec3_dot(axis, transform->move)};
}

void transform_brushes(const MapTransform *transform, MapEntity *entity) {
    const bool mirrors = transform->scale.x * transform->scale.y * transform->scale.z < 0;
    for (int b = 0; b < entity->brushes.count; b++) {
        const MapBrush *brush = &entity->brushes.at[b];
        for (int s = 0; s < brush->side_count; s++) {
            MapSide *side = &brush->sides[s];
            const MapSide old = *side;
            for (int i = 0; i < 3; i++)
                side->points[mirrors ? 2 - i : i] = transform_point(transform, old.points[i]);
            if (transform->slides_textures)
                continue;
            side->projection.s = transform_axis(transform, old.projection.s);
            side->projection.t = transform_axis(transform, old.projection.t);
        }
    }
}
