// Shadows from the studio models (MDL version 10) that entities place in a Half-Life map.
#pragma once

#include "common/format/entities.h"
#include "rad/trace/trace.h"

// ---- studio.c

// One entity's model, where it stands.
typedef struct {
    const Entity *entity;
    ARRAY(Occluder) triangles; // without a caster
} StudioShadow;

typedef ARRAY(StudioShadow) StudioShadows;

// The shadow of each env_static and each entity with zhlt_studioshadow, or with `casts_all` of
// every solid model. One that is in none of the folders, or is damaged, is a warning.
StudioShadows studio_shadows(Arena *arena, Log *log, const Entities *entities, Strings folders,
                             bool casts_all);

// The folders in which the game would seek a file, in order, if each of `mods` were its own.
Strings studio_folders(Arena *arena, Strings mods);

// ---- mdl.c: the file, read as far as shadows need

enum { MAX_MDL_TRIANGLES = 1 << 18, MAX_MDL_BONES = 256 };

typedef struct {
    int width, height;
    const uint8_t *pixels; // only of a masked one
    bool is_masked;        // index 255 is a hole
    bool is_additive;
} MdlSkin;

typedef struct {
    Vec3 corners[3];     // in the model's space
    double texels[3][2]; // at each corner
    MdlSkin skin;
} MdlTriangle;

typedef ARRAY(MdlTriangle) MdlTriangles;

// Whether the model keeps its textures in a second file, NAMEt.mdl.
bool mdl_needs_texture_file(Bytes model);

// The triangles of one body and skin, posed as in the first frame of the first sequence. `textures`
// is the model again, or its texture file. Returns null, or what is wrong with the files.
const char *mdl_read(Arena *arena, Bytes model, Bytes textures, int body, int skin,
                     MdlTriangles *triangles);

// A point p goes to origin + p.x * axes[0] + p.y * axes[1] + p.z * axes[2].
typedef struct {
    Vec3 axes[3], origin;
} Pose;

// Turned about x, then y, then z, by angles in degrees.
Pose pose_of_angles(Vec3 angles, Vec3 origin);

static inline Vec3 pose_turn(const Pose *pose, Vec3 a) {
    return vec3_step(vec3_step(vec3_scale(pose->axes[0], a.x), pose->axes[1], a.y), pose->axes[2],
                     a.z);
}

static inline Vec3 pose_point(const Pose *pose, Vec3 point) {
    return vec3_add(pose_turn(pose, point), pose->origin);
}
