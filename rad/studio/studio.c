// Places each entity's model as the engine does, and hands its triangles to the tracer.
#include "rad/studio/studio.h"

#include "common/sys/file.h"
#include "common/sys/platform.h"

// As in SDHLT, a smaller scale counts as 1, and a larger as the greatest.
#define LEAST_SCALE 0.01
#define GREATEST_SCALE 16

enum { RENDER_NORMAL = 0, RENDER_ADDITIVE = 5 };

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
    Strings folders; // that models are named from
    bool casts_all;
    ARRAY(PosedModel) models;
    int triangle_count;
} Studio;

static void add_folder(Arena *arena, Strings *folders, const char *folder) {
    for (int i = 0; i < folders->count; i++)
        if (text_equal(folders->at[i], folder))
            return;
    if (platform_path_kind(folder) == PATH_FOLDER)
        ARRAY_PUSH(arena, folders, folder);
}

Strings studio_folders(Arena *arena, Strings mods) {
    static const char *const endings[] = {"_addon", "", "_downloads"};
    Strings folders = {0}, bases = {0};
    for (int i = 0; i < mods.count; i++) {
        const char *mod = platform_absolute_path(arena, path_join(arena, mods.at[i], "."));
        for (int k = 0; k < COUNT_OF(endings); k++)
            add_folder(arena, &folders, text_print(arena, "%s%s", mod, endings[k]));
        ARRAY_PUSH(arena, &bases, path_join(arena, path_folder(arena, mod), "valve"));
    }
    for (int i = 0; i < bases.count; i++)
        add_folder(arena, &folders, bases.at[i]);
    return folders;
}

static const char *read_model_file(const Studio *studio, const char *name, Bytes *contents) {
    Arena *arena = studio->arena;
    Buffer tried = {.arena = arena};
    for (int i = 0; i < studio->folders.count; i++) {
        const char *path = file_find(arena, path_join(arena, studio->folders.at[i], name));
        if (path)
            return file_read(arena, path, contents);
        buffer_print(&tried, "%s%s", i ? " or " : "", studio->folders.at[i]);
    }
    return text_print(arena, "there is no %s in %s", name, buffer_text(&tried));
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
        log_warning(
            studio->log, entity_place(entity, "model"),
            "%s casts no shadow, since %s; put a sound copy there, or name its mod with -moddir",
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
                         bool is_textured, StudioShadow *shadow) {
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
                         .face = -1};
    if (is_textured && triangle->skin.is_masked)
        occluder.alpha_mask = triangle_alpha_mask(arena, triangle, corners, normal);
    ARRAY_PUSH(arena, &shadow->triangles, occluder);
}

// The model of a player's start, a light or a path is only for the editor to draw.
static bool shows_solid_model(Log *log, const Entity *entity) {
    const char *class = entity_class(entity);
    if (!text_ends_alike(entity_value(entity, "model"), ".mdl") || text_starts(class, "info_") ||
        text_starts(class, "light") || text_starts(class, "path_"))
        return false;
    const int mode = entity_int(log, entity, "rendermode", RENDER_NORMAL);
    return mode == RENDER_NORMAL ||
           (mode != RENDER_ADDITIVE && entity_int(log, entity, "renderamt", 0) >= 255);
}

static bool casts_shadow(const Studio *studio, const Entity *entity) {
    if (!entity_has(entity, "model") || entity_model(entity) >= 0)
        return false;
    if (text_alike(entity_class(entity), "env_static"))
        return !(entity_int(studio->log, entity, "spawnflags", 0) & SPAWNFLAG_NO_SHADOW);
    if (entity_has(entity, "zhlt_studioshadow"))
        return entity_int(studio->log, entity, "zhlt_studioshadow", 0) != 0;
    return studio->casts_all && shows_solid_model(studio->log, entity);
}

static StudioShadow shadow_of(Studio *studio, const Entity *entity) {
    Log *log = studio->log;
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
    StudioShadow shadow = {entity};
    for (int i = 0; i < triangles.count; i++)
        add_triangle(studio, &triangles.at[i], &pose, mode != 0 && mode != 2, &shadow);
    return shadow;
}

StudioShadows studio_shadows(Arena *arena, Log *log, const Entities *entities, Strings folders,
                             bool casts_all) {
    Studio studio = {arena, log, folders, casts_all};
    StudioShadows shadows = {0};
    for (int i = 1; i < entities->count; i++)
        if (casts_shadow(&studio, &entities->at[i]))
            ARRAY_PUSH(arena, &shadows, shadow_of(&studio, &entities->at[i]));
    return shadows;
}
