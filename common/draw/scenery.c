#include "common/draw/draw.h"

// Entities may share models and faces may share edges, so a small file could ask for any number.
enum { MOST_CORNERS = 1 << 22 };

// Brush entities that the games use as volumes, and never draw.
static const char *const volume_classes[] = {"trigger",
                                             "info_",
                                             "game_",
                                             "env_bubbles",
                                             "func_ladder",
                                             "func_buyzone",
                                             "func_bomb",
                                             "func_hostage",
                                             "func_vip",
                                             "func_escapezone",
                                             "func_friction",
                                             "func_mortar",
                                             "func_monsterclip",
                                             "func_tankcontrols",
                                             "func_traincontrols",
                                             "func_vehiclecontrols",
                                             NULL};

typedef struct {
    Scenery scenery;
    int corners;
    bool is_full;
} SceneryBuilder;

static bool is_tool_texture(const char *name) {
    static const char *const tools[] = {"trigger", "aaatrigger", "clip", "skip", "null"};
    for (int i = 0; i < COUNT_OF(tools); i++)
        if (text_alike(name, tools[i]))
            return true;
    return false;
}

static void add_face(Arena *arena, SceneryBuilder *builder, const Bsp *bsp, SceneryFace placed) {
    const BspFace *face = &bsp->faces.at[placed.face];
    builder->is_full |= face->edge_count > MOST_CORNERS - builder->corners;
    if (face->edge_count < 3 || builder->is_full)
        return;
    builder->corners += face->edge_count;
    if (placed.entity >= 0 && is_tool_texture(bsp_face_texture(bsp, face)->name))
        return;

    Vec3 *points = NEW_RAW(arena, Vec3, face->edge_count);
    for (int i = 0; i < face->edge_count; i++)
        points[i] =
            vec3_add(vec3_widen(bsp->vertices.at[bsp_face_vertex(bsp, face, i)]), placed.origin);
    Polygon polygon = {{points, face->edge_count}, bsp_face_plane(bsp, face)};
    polygon.plane.dist += vec3_dot(polygon.plane.normal, placed.origin);
    polygon.tag = ARRAY_PUSH(arena, &builder->scenery.faces, placed);
    ARRAY_PUSH(arena, &builder->scenery.polygons, polygon);
}

Scenery scenery_of_bsp(Arena *arena, Log *log, const Bsp *bsp, const Entities *entities) {
    SceneryBuilder builder = {.corners = 0};
    bool *is_listed = NEW(arena, bool, bsp->faces.count);
    for (int i = 0; i < bsp->marks.count; i++)
        is_listed[bsp->marks.at[i]] = true;
    const BspModel *world = &bsp->models.at[0];
    for (int i = world->first_face; i < world->first_face + world->face_count; i++)
        if (is_listed[i])
            add_face(arena, &builder, bsp, (SceneryFace){i, -1});

    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const int number = entity_model(entity);
        if (number < 1 || number >= bsp->models.count ||
            entity_class_starts(entity, volume_classes))
            continue;
        const BspModel *model = &bsp->models.at[number];
        const Vec3 origin = entity_origin(entity);
        if (vec3_greatest(vec3_abs(origin)) > MAX_BSP_COORDINATE) {
            log_warning(log, entity_place(entity, "origin"),
                        "this entity stands more than %.0f units out, and is left out of pictures "
                        "and reports; correct its origin",
                        (double)MAX_BSP_COORDINATE);
            continue;
        }
        for (int k = 0; k < model->face_count && !builder.is_full; k++)
            add_face(arena, &builder, bsp, (SceneryFace){model->first_face + k, i, origin});
    }
    if (builder.is_full)
        log_warning(log, NOWHERE,
                    "the map's faces have more than %d corners, and those past that are left out "
                    "of pictures and reports; use fewer copies of large models",
                    MOST_CORNERS);
    return builder.scenery;
}
