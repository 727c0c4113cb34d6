#include "vis/report/survey.h"

// The server sends only what has a model. The game's code gives one to these classes, and a
// "model" key to others.
static const char *const modelled_classes[] = {
    "monster_",      "item_",       "weapon_",     "ammo_",       "armoury_",  "hostage_",
    "xen_",          "cycler",      "world_items", "env_beam",    "env_laser", "misc_explobox",
    "misc_fireball", "light_torch", "light_flame", "light_globe", NULL};
static const char *const passable_classes[] = {"func_illusionary", "func_water", NULL};

enum { PLAYER_HULL = 1 };

// The game decides a point entity's size; most items and monsters are about a player's width.
#define POINT_ENTITY_RADIUS 16

double eye_above_floor(const Game *game) {
    return game->eye_height - game->hulls[PLAYER_HULL].mins.z;
}

static bool is_open(const Bsp *bsp, int leaf) {
    return leaf >= 1 && leaf <= bsp->models.at[0].visleafs &&
           !contents_are_opaque(bsp->leaves.at[leaf].contents);
}

// A player's box may rest above the floor at its middle: on a slope, the next stair or a clip
// brush. With `use_hull` off, room for the eye is enough.
static bool find_stand(const Bsp *bsp, const Game *game, Vec3 floor, bool use_hull, Stand *stand) {
    // A unit clear of the floor, of a low step, of the highest (18), and of a corner on a slope.
    static const double lifts[] = {1, 9, 19, 33};
    for (int i = 0; i < COUNT_OF(lifts); i++) {
        // Whole numbers, so that the coordinates as printed lead back to the same leaf.
        const Vec3 eye = vec3(floor.x, floor.y, round(floor.z + lifts[i] + eye_above_floor(game)));
        const Vec3 origin = vec3(eye.x, eye.y, eye.z - game->eye_height);
        if (use_hull && bsp_contents_at(bsp, 0, PLAYER_HULL, origin) == CONTENTS_SOLID)
            continue;
        *stand = (Stand){floor, eye, bsp_leaf_at(bsp, 0, eye), stand->polygon};
        return is_open(bsp, stand->leaf) && bsp->leaves.at[stand->leaf].contents != CONTENTS_LAVA;
    }
    return false;
}

static bool bears_weight(const Survey *survey, const Bsp *bsp, const Polygon *polygon) {
    const SceneryFace *placed = &survey->scenery.faces.at[polygon->tag];
    const char *texture = bsp_face_texture(bsp, &bsp->faces.at[placed->face])->name;
    return plane_is_floor(polygon->plane) && !game_texture_is_sky(texture) &&
           !game_texture_is_liquid(survey->game, texture) &&
           (placed->entity < 0 ||
            !entity_class_starts(&survey->entities.at[placed->entity], passable_classes));
}

static Stands find_stands(Arena *arena, const Survey *survey, const Bsp *bsp, bool use_hull) {
    Stands stands = {0};
    Points points = {0};
    for (int i = 0; i < survey->scenery.polygons.count; i++) {
        const Polygon *polygon = &survey->scenery.polygons.at[i];
        points.count = 0;
        if (bears_weight(survey, bsp, polygon))
            sample_from_above(arena, polygon, survey->spacing, &points);
        Stand stand = {.polygon = i};
        for (int k = 0; k < points.count; k++)
            if (find_stand(bsp, survey->game, points.at[k], use_hull, &stand))
                ARRAY_PUSH(arena, &stands, stand);
    }
    return stands;
}

static Ints leaves_touching(Arena *arena, const Bsp *bsp, Box box, Ints *stack) {
    Ints leaves = {0};
    ARRAY_PUSH(arena, stack, bsp->models.at[0].heads[0]);
    while (stack->count) {
        const int child = stack->at[--stack->count];
        if (child < 0) {
            if (is_open(bsp, -1 - child))
                ARRAY_PUSH(arena, &leaves, -1 - child);
            continue;
        }
        const BspNode *node = &bsp->nodes.at[child];
        const Plane plane = bsp_plane(bsp, node->plane);
        if (plane_distance(plane, box_support(box, plane.normal)) >= 0)
            ARRAY_PUSH(arena, stack, node->children[0]);
        if (plane_distance(plane, box_support(box, vec3_neg(plane.normal))) < 0)
            ARRAY_PUSH(arena, stack, node->children[1]);
    }
    return leaves;
}

// Empty for one that is never sent.
static Box point_entity_box(const Entity *entity) {
    const bool is_sent =
        entity_class_starts(entity, modelled_classes) || entity_has(entity, "model");
    if (!is_sent || !entity_has(entity, "origin") || entity_model(entity) >= 0)
        return box_empty();
    const Vec3 origin = entity_vec3(NULL, entity, "origin", vec3(0, 0, 0));
    return box_padded((Box){origin, origin}, POINT_ENTITY_RADIUS);
}

static Actors find_actors(Arena *arena, const Survey *survey, const Bsp *bsp) {
    Box *boxes = NEW(arena, Box, survey->entities.count);
    for (int i = 0; i < survey->entities.count; i++)
        boxes[i] = point_entity_box(&survey->entities.at[i]);
    for (int i = 0; i < survey->scenery.faces.count; i++) {
        const int entity = survey->scenery.faces.at[i].entity;
        if (entity >= 0) // the engines pad a model's box by 1
            boxes[entity] =
                box_union(boxes[entity],
                          box_padded(winding_bounds(survey->scenery.polygons.at[i].winding), 1));
    }

    Actors actors = {0};
    Ints stack = {0};
    for (int i = 0; i < survey->entities.count; i++)
        if (!box_is_empty(boxes[i])) {
            const Actor actor = {i, box_centre(boxes[i]),
                                 leaves_touching(arena, bsp, boxes[i], &stack)};
            ARRAY_PUSH(arena, &actors, actor);
        }
    return actors;
}

Survey survey_map(Arena *arena, const Game *game, Log *log, const Bsp *bsp, Entities entities) {
    Survey survey = {game, entities, scenery_of_bsp(arena, log, bsp, &entities)};
    survey.spacing = floor_spacing(survey.scenery.polygons);
    survey.stands = find_stands(arena, &survey, bsp, true);
    if (!survey.stands.count) // as in a map built without hulls
        survey.stands = find_stands(arena, &survey, bsp, false);
    survey.actors = find_actors(arena, &survey, bsp);
    return survey;
}
