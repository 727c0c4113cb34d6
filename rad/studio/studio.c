// Places each entity's model as the engine does, and hands its triangles to the tracer.
#include "rad/studio/studio.h"

#include "common/sys/file.h"

// As in SDHLT, a smaller scale counts as 1, and a larger as the greatest.
#define LEAST_SCALE 0.01
#define GREATEST_SCALE 16

enum { SPAWNFLAG_NO_SHADOW = 4, SHADOW_MODE_TEXTURED = 1, MAX_STUDIO_TRIANGLES = 1 << 20 };

// A model as some entity shows it. Without triangles if it could not be read.
typedef struct {
    const char *name;
    int body, skin;
    MdlTriangles triangles;
} PosedModel;

typedef struct {
    Arena *arena;
    Log *log;
    const char *game_folder; // models are named from it, and it holds the folder of maps
    Occluders *occluders;
    int caster;
    ARRAY(PosedModel) models;
    int triangle_count;
} Studio;

static const char *read_model_file(const Studio *studio, const char *name, Bytes *contents) {
    Arena *arena = studio->arena;
    const char *path = file_find(arena, path_join(arena, studio->game_folder, name));
    return path ? file_read(arena, path, contents)
                : text_print(arena, "there is no %s in the folder above the map's", name);
}

static const char *read_posed_model(const Studio *studio, PosedModel *posed) {
    Arena *arena = studio->arena;
    Bytes model = {0};
    const char *fault = read_model_file(studio, posed->name, &model);
    Bytes textures = model;
    if (!fault && mdl_needs_texture_file(model))
        fault = read_model_file(studio, text_print(arena, "%sT.mdl", path_stem(arena, posed->name)),
                                &textures);
    return fault ? fault
                 : mdl_read(arena, model, textures, posed->body, posed->skin, &posed->triangles);
}

static MdlTriangles entity_triangles(Studio *studio, const Entity *entity) {
    PosedModel posed = {entity_value(entity, "model"), entity_int(studio->log, entity, "body", 0),
                        entity_int(studio->log, entity, "skin", 0)};
    for (int i = 0; i < studio->models.count; i++) {
        const PosedModel *known = &studio->models.at[i];
        if (known->body == posed.body && known->skin == posed.skin &&
            text_equal(known->name, posed.name))
            return known->triangles;
    }
    const char *fault = read_posed_model(studio, &posed);
    if (fault)
        log_warning(studio->log, entity_place(entity, "model"),
                    "%s casts no shadow, since %s; put a sound copy there, or give -nostudioshadow",
                    posed.name, fault);
    ARRAY_PUSH(studio->arena, &studio->models, posed);
    return posed.triangles;
}

static Pose entity_pose(Log *log, const Entity *entity) {
    const Vec3 zero = vec3(0, 0, 0), angles = entity_vec3(log, entity, "angles", zero);
    // The engine draws a studio model with its pitch reversed.
    Pose pose = pose_of_angles(vec3(angles.z, -angles.x, angles.y),
                               entity_vec3(log, entity, "origin", zero));
    const double uniform = entity_number(log, entity, "scale", 1);
    Vec3 scales = entity_vec3(log, entity, "xform", zero);
    if (vec3_equal(scales, zero))
        scales = vec3(uniform, uniform, uniform);
    for (int i = 0; i < 3; i++)
        pose.axes[i] = vec3_scale(
            pose.axes[i], scales.v[i] < LEAST_SCALE ? 1 : min_double(scales.v[i], GREATEST_SCALE));
    return pose;
}

// The gradients that take each corner to its texel. `normal` is the cross product of the edges.
static const AlphaMask *triangle_alpha_mask(Arena *arena, const MdlTriangle *triangle,
                                            const Vec3 *corners, Vec3 normal) {
    AlphaMask *mask = NEW(arena, AlphaMask, 1);
    *mask = (AlphaMask){.width = triangle->skin.width,
                        .height = triangle->skin.height,
                        .pixels = triangle->skin.pixels,
                        .has_holes = true};
    for (int i = 0; i < 2; i++) {
        Vec3 gradient = vec3(0, 0, 0);
        for (int j = 0; j < 3; j++) {
            const Vec3 opposite = vec3_sub(corners[(j + 2) % 3], corners[(j + 1) % 3]);
            gradient = vec3_step(gradient, vec3_cross(normal, opposite),
                                 triangle->texels[j][i] / vec3_dot(normal, normal));
        }
        for (int axis = 0; axis < 3; axis++)
            mask->axes[i][axis] = (float)gradient.v[axis];
        mask->axes[i][3] = (float)(triangle->texels[0][i] - vec3_dot(gradient, corners[0]));
    }
    return mask;
}

static void add_triangle(const Studio *studio, const MdlTriangle *triangle, const Pose *pose,
                         bool is_textured) {
    Arena *arena = studio->arena;
    Vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = pose_point(pose, triangle->corners[i]);
    const Vec3 normal =
        vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    if (!(vec3_length(normal) > 1e-6) || (is_textured && triangle->skin.is_additive))
        return;
    const Vec3 front = vec3_unit(vec3_neg(normal));
    Occluder occluder = {.winding = {COPY(arena, Vec3, corners, 3), 3},
                         .plane = {front, vec3_dot(front, corners[0])},
                         .face = -1,
                         .caster = studio->caster};
    if (is_textured && triangle->skin.is_masked)
        occluder.alpha_mask = triangle_alpha_mask(arena, triangle, corners, normal);
    ARRAY_PUSH(arena, &studio->occluders->polygons, occluder);
}

static void add_entity(Studio *studio, const Entity *entity) {
    Log *log = studio->log;
    const bool casts = text_alike(entity_class(entity), "env_static")
                           ? !(entity_int(log, entity, "spawnflags", 0) & SPAWNFLAG_NO_SHADOW)
                           : entity_int(log, entity, "zhlt_studioshadow", 0) != 0;
    if (!casts || !entity_has(entity, "model") || entity_model(entity) >= 0)
        return;
    const MdlTriangles triangles = entity_triangles(studio, entity);
    studio->triangle_count += triangles.count;
    if (studio->triangle_count > MAX_STUDIO_TRIANGLES)
        log_fatal(log, entity->place,
                  "this model takes the map's shadows past %d triangles; turn off the shadows of "
                  "some models",
                  MAX_STUDIO_TRIANGLES);
    const int mode = entity_int(log, entity, "zhlt_shadowmode", SHADOW_MODE_TEXTURED);
    if (mode < 0 || mode > 2)
        log_warning(log, entity_place(entity, "zhlt_shadowmode"),
                    "there is no zhlt_shadowmode %d, so 1 is used; give 0, 1 or 2", mode);
    const Pose pose = entity_pose(log, entity);
    for (int i = 0; i < triangles.count; i++)
        add_triangle(studio, &triangles.at[i], &pose, mode != 0 && mode != 2);
}

void studio_add_shadows(Arena *arena, Log *log, const char *bsp_path, const Entities *entities,
                        Occluders *occluders, int caster) {
    Studio studio = {arena, log, path_join(arena, path_folder(arena, bsp_path), ".."), occluders,
                     caster};
    for (int i = 1; i < entities->count; i++)
        add_entity(&studio, &entities->at[i]);
}
