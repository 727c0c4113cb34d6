// The map as rad sees it: the BSP with its entities, textures and faces, all in world space.
#pragma once

#include "common/format/bspquery.h"
#include "common/format/sidefile.h"
#include "rad/model.h"
#include "rad/trace/trace.h"

// A light reaches the materials, and is stopped by the casters, that share a channel with it.
// Radiosity has a channel of its own, for entities that reflect but cast no shadow.
enum { DEFAULT_CHANNEL = 1, RADIOSITY_CHANNEL = 2 };
#define SHADOW_RAYS ((RayFilter){DEFAULT_CHANNEL, ANY_MODEL})

enum { OPAQUE_CASTER = 0 };

// The styles that every engine has. A BSP can number them up to NO_STYLE.
enum { ENGINE_STYLES = 64 };

typedef struct {
    int style;
    Vec3f light;
} StyledLight;

typedef ARRAY(StyledLight) StyledLights;

// Which parts of a brush entity take the light at its centre as their minlight.
typedef enum { AUTO_MINLIGHT_NONE, AUTO_MINLIGHT_HIDDEN, AUTO_MINLIGHT_ALL } AutoMinlight;

// The world, or a brush entity, where it stands while it is lit.
typedef struct {
    const Entity *entity; // the first that uses the model; one without keys if none does
    Vec3 offset;          // from the model's coordinates to the world's
    bool blocks_samples;  // those of other models keep out of it
    bool is_stripped;     // of its lightmaps
    int embed_resolution; // not 0: its light is painted into its textures

    AutoMinlight auto_minlight;
    Vec3 centre;               // where that light is measured
    StyledLights centre_light; // see minlight_prepare
} LitModel;

// A shadow that a brush entity casts. Several entities may use one model.
typedef struct {
    const Entity *entity;
    int model;
    Vec3 offset;
    int caster;
} ModelShadow;

// What light does to that which is there already.
typedef enum { LIGHT_ADDS, LIGHT_RAISES, LIGHT_SUBTRACTS } LightEffect;

// How a face shines as an area light.
typedef struct {
    Vec3f radiance;
    float cone_inner, cone_outer; // cosines
    float gap;                    // texels before it that stay unlit
    double chop;                  // the size of its pieces
    bool by_patch;                // it is weak, and is not worth a ray from each sample
    bool shines_back;             // as a liquid entity does
} Texlight;

// What a face does with light, by its texture and the keys of its entity or group.
struct Material {
    // Smoothing. Faces of different families are never joined, and those of different groups only
    // up to the angle of the option `smooth_between`.
    int family, smooth_group;
    float smooth_angle, concave_angle; // degrees; 0 for none

    // The light that it takes.
    uint32_t channels;
    bool two_sided, ignores_lights, shuns_dirt, shuns_ao;
    Vec3f translucency;           // the share of its light that comes from behind
    float fade_power, fade_scale; // the cosine of incidence becomes scale * cosine ^ power

    // The light that it stops, reflects and gives.
    int caster; // NO_CASTER if light passes it. On an entity, its ModelShadow says which it is.
    Vec3f reflectivity;
    int bounce_style;         // not 0: it reflects only into this style
    double chop;              // the size of its patches
    const Texlight *texlight; // or null
    int light_group;          // only surface lights of the same number use it
    StyledLight glow;         // what a face that shines has on itself
    LightEffect glow_effect;

    // Floors and ceilings. The last three are for the game's curve.
    bool shuns_minlight, mottles;
    float minlight;
    Vec3f minlight_colour;
    float curve_floor, maxlight, saturation;
};

// Opaque, and black to bounces, with no key that changes how it takes light.
#define PLAIN_MATERIAL \
    ((Material){.channels = DEFAULT_CHANNEL, .fade_power = 1, .fade_scale = 1, .saturation = 1})

// What lies across one edge of a face.
typedef struct {
    int face; // -1 for nothing, or for a crease
    int edge; // the same edge, as that face numbers it
} Neighbour;

typedef struct {
    float x, y;
} Vec2f;

typedef struct {
    Vec2f start, way; // the way is a unit long, and has the face on its right
    float length;
    float slack; // how far the outermost corner is beyond it, since rounding tilts a short edge
    float inset; // that samples keep from it, if it has no neighbour
} ContourEdge;

// A face in its own plane, where (x, y) is the lifted point origin + x * axes[0] + y * axes[1].
typedef struct {
    Vec3f origin, axes[2];
    Vec2f centre;
    const ContourEdge *edges;
} Contour;

// The part of a face that no wall buries.
typedef struct {
    float inset;             // the rule's, in units; a narrow face's edges have less
    bool is_clear;           // no wall or blocker stands on any of it
    Windings pieces;         // convex and lifted; listed only if it is not clear
    const Vec3f *centres;    // of those
    const ContourEdge *core; // round the largest piece, or a clear face
    int core_count;
    Ints leaves;   // of the world, that its samples can lie in
    Ints blockers; // the models that stand on it
} OpenArea;

static inline bool area_has_room(const OpenArea *area) {
    return area->core_count > 0;
}

// A face of the BSP. Edge i runs from corner i to corner i + 1.
typedef struct {
    int index, model;
    const Entity *group;   // the entity that the face was drawn in: a merged group, or its model's
    const Miptex *texture; // one of Scene.textures, or a nameless one; never null
    int texture_index;     // among those, or their count for the nameless one
    Plane plane;           // facing as the face does
    Winding winding;
    Box bounds;
    Vec3 centre;
    double area;

    // Its luxel axes. A copy of the face with others gives another lightmap of the same light.
    bool has_lightmap; // false for sky and other special faces, and for those of no area
    LightmapExtent extent;
    // Luxel (s, t) of the lightmap lies on the plane at origin + s * steps[0] + t * steps[1],
    // and a point p has the luxel coordinate axes[i] . (p - origin).
    Vec3 origin, steps[2], axes[2];

    // These are null until faces_smooth.
    const Neighbour *neighbours; // across each edge
    // At each corner and the middle of its edge in turn, then at the centre. Null if all is flat.
    const Vec3f *normals;

    // See faces_find_open_areas.
    Contour contour;
    OpenArea open;
} LitFace;

typedef struct {
    int face; // -1 for none
    int luxel;
} Luxel;

typedef struct ToneCurve ToneCurve;
typedef struct RayFan RayFan;

struct Scene {
    Run *run;
    const LightModel *rules;
    RadOptions options;
    const char *path; // of the BSP
    Bsp bsp;
    SideFile side; // empty for a lone BSP
    bool has_side_file, has_rad_file;
    Entities entities;
    bool entities_changed; // set it, and the lump is written anew from `entities`
    Miptexes textures;     // as the BSP numbers them; see scene_load_pixels
    bool has_pixels;       // that has been called
    LitModel *models;      // one for each of the BSP's
    ARRAY(LitFace) faces;  // the same; see faces_build
    Ints batch_ends;       // see faces_each

    // What the game reads from its keys.
    Material *materials; // one for each face
    Material air;        // for points that lie on no face
    Occluders occluders; // only their casters
    ARRAY(ModelShadow) shadows;
    float corings[NO_STYLE]; // for each style, the light that is too faint to keep
    const ToneCurve *curve;  // if the game keeps its curve as a table

    // What the stages prepare.
    bool has_fading, has_translucency; // in any material
    const bool *is_fence;              // for each leaf; see faces_find_open_areas
    const Tracer *tracer;
    const uint64_t *sky_leaves;      // those that may touch the sky, as in a PVS
    const RayFan *dirt_fan, *ao_fan; // null without that effect
    float *ao_means;                 // under -aostats, the share of its light that each face lost
    ARRAY(Luxel) light_spots;        // that their models do not shadow
    Strings notices;                 // see scene_notice_once
};

static inline const Entity *scene_world(const Scene *scene) {
    return scene->models[0].entity;
}

static inline const Material *material_of(const Scene *scene, int face) {
    return face < 0 ? &scene->air : &scene->materials[face];
}

static inline bool material_fades(const Material *material) {
    return material->fade_power != 1 || material->fade_scale != 1;
}

// scene.c

// Reads the run's BSP and its side file, and sets the run's game. Each model is at its `origin`.
Scene *scene_load(Run *run, const RadOptions *options);

// Where the model stands while it is lit.
Box scene_model_bounds(const Scene *scene, int model);

// Gives the textures their pixels from WADs and loose images, and the game's palette. Returns the
// names of those that are still without.
Strings scene_load_pixels(Scene *scene);

// Reports something that the map needs to be lit as its author meant: an error, or with
// -allowdark a warning.
void scene_lacks(const Scene *scene, const char *text);

// Reports a limit that has changed the result, however many faces or lights meet it.
void scene_notice_once(Scene *scene, const char *text);

// Sums a texture's colours, holes left out, and returns how many texels that was. Each channel's
// value counts as its entry in `values`, or without those as itself.
int texture_sum(const Miptex *texture, const double *values, Vec3 *sum);

// faces.c

// Fills scene->faces, and gives each a plain material. Call once each model has its final offset.
void faces_build(Scene *scene);

// parallel_for and run_each over the faces, in batches of about equal work.
void faces_each(const Scene *scene, Worker *worker, Task task, void *context);
void faces_run_each(const Scene *scene, Task task, void *context);

// A copy of a face with the luxels that another texture alignment would give it.
LitFace face_with_luxels(const Scene *scene, int index, const BspTexinfo *texinfo,
                         LightmapExtent extent);

// The number of the corner or edge after `index`.
static inline int face_next(const LitFace *face, int index) {
    return index + 1 < face->winding.count ? index + 1 : 0;
}

static inline Vec3 luxel_point(const LitFace *face, double s, double t) {
    return vec3_step(vec3_step(face->origin, face->steps[0], s), face->steps[1], t);
}

static inline double luxel_coordinate(const LitFace *face, int axis, Vec3 point) {
    return vec3_dot(face->axes[axis], vec3_sub(point, face->origin));
}

static inline int luxel_count(const LitFace *face) {
    return face->has_lightmap ? face->extent.size[0] * face->extent.size[1] : 0;
}

// chop.c

// A face cut into cells along its luxel axes. Point p is in cell floor(axes[i] . p - starts[i]),
// clamped to the size.
typedef struct {
    Vec3f axes[2];
    float starts[2];
    int size[2];
    bool is_coarsened; // the face is too long for cells of the size asked for
} ChopGrid;

// Centred on the face, so that the cells at opposite sides are alike.
ChopGrid grid_over(const LitFace *face, double chop);

static inline int grid_cell_count(const ChopGrid *grid) {
    return grid->size[0] * grid->size[1];
}

// The part of a winding in one cell, counted row by row; often none.
Winding grid_cell(Arena *arena, const ChopGrid *grid, Winding winding, int index);

typedef struct {
    Winding winding;
    int cell;
} GridPiece;

typedef ARRAY(GridPiece) GridPieces;

// The same for every cell that has a part, in order.
GridPieces grid_cut(Arena *arena, const ChopGrid *grid, Winding winding);

static inline float grid_coordinate(const ChopGrid *grid, int axis, Vec3f point) {
    return vec3f_dot(grid->axes[axis], point) - grid->starts[axis];
}

static inline int grid_clamp(const ChopGrid *grid, int axis, float coordinate) {
    // Compilers make branches of clamp_float, and these would be hard to guess.
    const int64_t cell = (int64_t)min_float(coordinate, (float)(grid->size[axis] - 1));
    return (int)(cell < 0 ? 0 : cell);
}

// The cell of a point, counted row by row.
static inline int grid_index(const ChopGrid *grid, Vec3f point) {
    return grid_clamp(grid, 1, grid_coordinate(grid, 1, point)) * grid->size[0] +
           grid_clamp(grid, 0, grid_coordinate(grid, 0, point));
}

// A part of a face.
typedef struct {
    Vec3 centre;
    double area;
} FacePiece;

typedef ARRAY(FacePiece) FacePieces;

// Cuts on the world's grid, from the middle outwards, leaving no piece thinner than `least`.
void cut_on_world_grid(Arena *arena, Winding winding, double grid, double least,
                       FacePieces *pieces);

// smooth.c

// Normals nearer than this are one, within a float's rounding.
#define FLAT_COSINE (1 - 1e-5)

// Finds each face's neighbours, and its normals: at a corner, the angle-weighted mean over the
// faces around it that smooth edges join.
void faces_smooth(Scene *scene, Worker *worker);

// The smoothed normal at a point on or near a face.
Vec3f face_normal_at(const Scene *scene, const LitFace *face, Vec3f point);

// shadows.c

// Builds the tracer, and finds the leaves that touch the sky.
void shadows_build(Scene *scene, Worker *worker);

// The points of a tile, not yet closed, that no opaque thing hides from `eye`.
uint64_t points_in_sight(const Scene *scene, Tile *tile, Vec3f eye);

// Whether a leaf's place in the PVS says anything of light. Where light crosses a liquid's surface
// and sight may not, it does so only for empty leaves.
static inline bool pvs_covers(const Scene *scene, int leaf) {
    return leaf >= 1 && leaf <= scene->bsp.models.at[0].visleafs &&
           (scene->rules->shadows == SHADOWS_FROM_CONTENTS ||
            scene->bsp.leaves.at[leaf].contents == CONTENTS_EMPTY);
}
