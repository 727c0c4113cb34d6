// The map as rad sees it: the BSP with its entities, textures and surfaces, all in world space.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspquery.h"
#include "common/format/sidefile.h"
#include "rad/colour.h"
#include "rad/geometry.h"

// The flags that mean the same in both games.
typedef struct {
    Strings wad_folders;
    bool every_ray;  // the plain twin: no shaft, budget or interpolation stands in for a ray
    bool allow_dark; // write the result even if the map lacks what it needs to be lit
} RadSettings;

// The world, or a brush entity, where it stands while it is lit.
typedef struct {
    const Entity *entity; // the first that uses the model; one without keys if none does
    Vec3 offset;          // from the model's coordinates to the world's
} Model;

// What lies across one edge of a surface.
typedef struct {
    int surface; // -1 for nothing, or for a crease
    int edge;    // the same edge, as that surface numbers it
} Neighbour;

// A face of the BSP. Edge i runs from corner i to corner i + 1.
typedef struct {
    int model;
    const Entity *group;   // the entity that the face was drawn in: a merged group, or its model's
    const Miptex *texture; // one of Scene.textures, or a nameless one; never null
    int texture_index;     // among those, or their count for the nameless one
    Plane plane;           // facing as the face does
    Winding winding;
    Box bounds;
    Vec3 centre;
    double area;

    bool has_lightmap; // false for sky and other special faces, and for those of no area
    LightmapExtent extent;
    // Luxel (s, t) of the lightmap lies on the plane at origin + s * steps[0] + t * steps[1],
    // and a point p has the luxel coordinate axes[i] . (p - origin).
    Vec3 origin, steps[2], axes[2];

    int family; // surfaces of different families are never joined; 0 until a light model sets it

    // These are null until surfaces_smooth.
    const Neighbour *neighbours; // across each edge
    // At each corner and the middle of its edge in turn, then at the centre. Null if all is flat.
    const Vec3f *normals;
} Surface;

typedef struct {
    Run *run;
    RadSettings settings;
    const char *path; // of the BSP
    Bsp bsp;
    SideFile side; // empty for a lone BSP
    bool has_side_file;
    Entities entities;
    bool entities_changed;   // set it, and the lump is written anew from `entities`
    Miptexes textures;       // as the BSP numbers them; see scene_load_pixels
    Model *models;           // one for each of the BSP's
    ARRAY(Surface) surfaces; // one for each face; see surfaces_build
} Scene;

// Reads the run's BSP and its side file, and sets the run's game. Each model is at its `origin`.
Scene *scene_load(Run *run, const RadSettings *settings);

// Where the model stands while it is lit.
Box scene_model_bounds(const Scene *scene, int model);

// Fetches from WADs the pixels of the textures that the BSP does not embed. Returns the names of
// those that are still without.
Strings scene_load_pixels(Scene *scene);

// Reports something that the map needs to be lit as its author meant: an error, or with
// -allowdark a warning.
void scene_lacks(const Scene *scene, const char *text);

static inline const Entity *scene_world(const Scene *scene) {
    return scene->models[0].entity;
}
