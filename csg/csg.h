// What csg's passes share: the job, the scene that they build, a game's rules, and the passes
// themselves, in the order in which main.c calls them.
#pragma once

#include "common/format/csgfile.h"
#include "common/texture/texture.h"
#include "csg/map.h"
#include "csg/options.h"

enum { HULL_DRAWN = 1, HULLS_CLIP = (1 << MAX_HULLS) - 2 }; // masks, with a bit for each hull
enum { LARGEST_HULL = 4096 };                               // units, for a box or a shape

// How far from the origin a brush may lie: node bounds are 16-bit, except in BSP2.
enum { NARROW_REACH = 32767, WIDE_REACH = 131072 };

typedef struct BoxTree BoxTree;
typedef struct CsgRules CsgRules;
typedef struct HullShape HullShape;

// What every pass may consult, and none changes.
typedef struct {
    Arena *arena;
    Log *log;
    Worker *worker; // the calling thread's
    const CsgOptions *options;
    const char *stem;      // the map's path without its extension
    TextureSearch *search; // for loose images; it remembers the folders that it has listed

    // These are set once the game is known.
    const Game *game;
    const Engine *engine; // whose limits apply
    bool assumes_port;    // none was named, and most players run one that takes more
    const CsgRules *rules;
    Severity flaw; // of a broken brush: a warning where the game's usual compiler passes over it
    Box hulls[MAX_HULLS]; // the game's, or -hullfile's
    Strings invisible;    // -nullfile's classnames and targetnames

    // Under -onlyents, the BSP as it was.
    const Bsp *old_bsp;
    Entities old_entities;
} CsgJob;

// A parallel loop over brushes. A batch is some tens of microseconds of work in most passes.
static inline void brushes_each(const CsgJob *job, int count, Task task, void *context) {
    parallel_for_batched(job->worker, count, 16, task, context);
}

// Contents that a brush may have besides those that a BSP stores, which are negative.
enum {
    CONTENTS_SPLITFACE = 1, // fills nothing, but cuts the faces that it touches
    CONTENTS_ILLUSIONARY,   // fills nothing, but hides the faces between two such brushes
    CONTENTS_VISBLOCKER,    // fills nothing, but stops vis
    CONTENTS_FENCE,         // solid, but seen through
    CONTENTS_DETAIL_WALL,   // solid that cuts no other solid's faces
    CONTENTS_CLIP,
    CONTENTS_ORIGIN,
    CONTENTS_BOUNDINGBOX,
};

enum { FACE_SKIP = FACE_STEER + 1 }; // beside the kinds of CsgFaceKind: no face at all

// How strongly a side claims its contents for the brush. The first of the strongest wins.
typedef enum { PRIORITY_NONE, PRIORITY_WEAK, PRIORITY_PLAIN, PRIORITY_FINAL } ContentsPriority;

enum {
    SURF_UNLIT = 1 << 0,
    SURF_UNEXPANDED = 1 << 1, // stays where it is in the collision hulls
    SURF_STEERS = 1 << 2,     // stays as a splitter where it is buried
    SURF_TRIGGER = 1 << 3,    // drawn under -nonullifytrigger
    SURF_SKIP = 1 << 4,       // drawn under -noskip
    SURF_WARPS = 1 << 5,      // the engine draws it from both sides if it is on an entity
    BRUSH_UNEXPANDED = 1 << 6,
    BRUSH_NOCLIP = 1 << 7,
    BRUSH_CLIP = 1 << 8,
    BRUSH_HINT = 1 << 9, // its other sides are no faces
};

// What a texture's name says about a side and its brush.
typedef struct {
    const char *name; // a pattern, as name_matches takes it
    int contents;
    ContentsPriority priority;
    int face_kind;
    unsigned flags;
    unsigned clip_hulls; // a mask, where BRUSH_CLIP does not mean them all
} TextureRule;

// What all of a brush's textures say together.
typedef struct {
    int contents;
    unsigned flags, clip_hulls;
    int decider, dissenter; // sides; the second is -1 unless the contents are mixed
} BrushContents;

// What an entity's class and keys say about all of its brushes.
typedef struct {
    bool in_world;
    unsigned hull_mask; // that they may be in
    int contents;       // that replace their own, or 0
    int detail, clip_detail;
    int chop_down, chop_up; // how many levels they cut down into, or are cut from above
    int priority;           // among faces in one plane
    bool coarser_wins;      // there, before priority is looked at
    bool invisible;
    int two_sided; // -1 leaves it to their contents
    bool keeps_inner_faces;
    bool unlit_liquids;
    int group;                          // an index into the scene's `groups`, or -1
    const HullShape *shapes[MAX_HULLS]; // null for the hull's box
} BrushProps;

// A plane that touches a brush, and a point where it does.
typedef struct {
    Plane plane;
    Vec3 near;
    int map_side; // -1 for a bevel
} BrushSide;

typedef ARRAY(BrushSide) BrushSides;

// A brush as one hull has it. Some of its planes may be redundant.
typedef struct {
    int *planes;
    int count;         // 0 if the brush is not in this hull
    int axial_count;   // the first planes are axial, and so lie on its bounds
    int box_planes[6]; // of those, the one on each side of the bounds, -x +x -y +y -z +z, or -1
    Box bounds;
} BrushHull;

typedef struct {
    const MapBrush *source;
    const BrushProps *props;
    BrushContents textured;
    int model;
    unsigned hull_mask;          // that it is in
    int contents, clip_contents; // in hull 0, and in the others
    int rank, clip_rank;         // of those, in the game's `contents_order`
    int detail;
    int group;
    bool two_sided;

    BrushSides sides; // its faces, in the order of hulls[0]'s planes, and then its edge bevels
    BrushHull hulls[MAX_HULLS];
} Brush;

typedef struct {
    int entity;
    int first_brush, brush_count;
    Vec3 pivot;
    bool spins;
    Box bounds; // as the BSP stores them
} BrushModel;

// The map as it will be built: its brushes sorted into models, each knowing what it is.
typedef struct {
    Entities entities, groups;
    ARRAY(BrushModel) models;
    ARRAY(Brush) brushes;        // model by model, each in file order
    const TextureRule *textures; // a row for each of the map's
    PlaneTable planes;
    Strings switch_names; // of switched lights
    int style_count;      // one past the highest of their styles; 0 if rad is to check it
    bool needs_wide_format;
} CsgScene;

// A key that another compiler acts on, and we do not.
typedef struct {
    const char *key; // a pattern; null ends a table
    const char *reason;
    const char *classname; // null for any entity with brushes
} IdleKey;

// csg's row for each game: what its textures, classes and keys mean.
struct CsgRules {
    const TextureRule *textures;        // the first that matches counts; the last matches all
    const char *unlisted_suffix;        // of textures whose faces are in no leaf; may be null
    const char *set_prefixes;           // first characters of textures that come in sets of frames
    const int *contents_order;          // each overrides those before it; 0 ends the list
    const char *const *world_classes;   // merged into the world; null ends the list
    const char *const *foreign_classes; // known only to other compilers; null ends the list
    const char *const *target_keys;     // whose values name other entities; null ends the list
    const IdleKey *idle_keys;

    bool forgives_flaws;     // open brushes and mixed contents only warn
    bool embeds_textures;    // the engine reads no WADs
    bool needs_whole_blocks; // the engine stops at a texture whose sides are not multiples of 16
    bool liquids_are_clear;  // a liquid hides nothing that is within it
    bool whole_origins;      // origins that csg writes are integers
    bool rad_gives_styles;   // to switched lights
    bool is_played_on_xash;  // whatever engine the map is built for
    bool has_hull_shapes;
    bool (*is_group_key)(const KeyValue *pair); // one of a merged entity that rad reads
    int extent_divisor; // -worldextent over this is the reach from the origin
    int widest_reach;   // that any of its formats holds

    // Changes the map before anything else looks at it. May be null.
    void (*prepare_map)(const CsgJob *job, Map *map);
    // Moves one entity's brushes and says whether they pivot, once origin brushes are gone.
    void (*place_entity)(const CsgJob *job, const Map *map, MapEntity *entity);
    // Reads the keys that apply to all of an entity's brushes.
    void (*read_props)(const CsgJob *job, const Entity *keys, BrushProps *props);
    // Settles a brush's contents, hulls and detail, or reports that it cannot be where it is.
    void (*classify_brush)(const CsgJob *job, Brush *brush);
    // Turns the extent of a model's brushes into the bounds that the BSP stores.
    Box (*model_bounds)(const CsgJob *job, Entity *keys, const BrushModel *model, Box extent);
    // Rewrites the entities for the engine and for rad, once models are numbered.
    void (*finish_entities)(const CsgJob *job, CsgScene *scene);
};

extern const CsgRules halflife_csg_rules, quake_csg_rules;

// lists.c: the small text files that flags name

// Beside the map, beside the program or in the working folder. The first gives null if there is
// none, and the second stops.
const char *list_file_seek(const CsgJob *job, const char *name);
const char *list_file_find(const CsgJob *job, const char *flag, const char *name);
// Finds and opens such a file, with a warning if it holds nothing.
Scanner list_file_open(const CsgJob *job, const char *flag, const char *name);

// Three lines of `x y z`, for hulls 1 to 3, or four of `( mins ) ( maxs )`, from hull 0.
void hull_file_read(const CsgJob *job, Box hulls[MAX_HULLS]);

// The classnames and targetnames of the entities that are not drawn, one a line.
Strings null_file_read(const CsgJob *job, const Map *map);
bool entity_is_listed(const Entity *keys, Strings names);

// -aliasdef: blocks of `class { "key" "value" ... }`. An entity of that class takes the block's
// classname, and the keys that it lacks.
void classes_replace(const CsgJob *job, Map *map);
void textures_replace(const CsgJob *job, Map *map); // -texturedefs: lines of `old new`

// wads.c

// What reading one of a WAD's textures gave. It has no pixels unless it is to be embedded.
typedef struct {
    Miptex texture;
    const char *fault; // or null
} WadTexture;

typedef struct {
    const char *name; // as it was asked for
    Place place;
    bool embedded, external; // its textures go into the BSP, or stay out, whatever the game does
    const char *fault;       // why it could not be opened, or null
    bool used;               // the BSP leaves some texture to it
    Wad wad;
    WadTexture **read_ahead; // null, or for each of its entries, null unless it has been read
} WadSource;

typedef ARRAY(WadSource) WadSources;

// All that are listed, or for an editor's own file all that are at hand, with the embedded ones
// first. One that cannot be opened has its `fault`. `game` is null unless a flag has named it.
WadSources wads_open(const CsgJob *job, const Map *map, const Game *game);
// The game whose WADs they are, or else the one that the map names.
const Game *wads_game(const CsgJob *job, const Map *map, const WadSources *wads);
// The first WAD that has a texture, or null.
WadSource *wads_find(const WadSources *wads, const char *name, const WadEntry **entry);

// external.c

// Gives each misc_external_map the brushes of the map that it names, and its real class.
void external_maps_import(const CsgJob *job, Map *map);

// contents.c

// In a pattern, which is in lower case, ? stands for any character and a final ~ for any ending.
bool name_matches(const char *pattern, const char *name);
bool class_is_among(const Entity *keys, const char *const *classes); // in any letter case

static inline bool joins_world(const CsgJob *job, const Entity *keys) {
    return class_is_among(keys, job->rules->world_classes);
}

// A row for each of the map's textures, with the flags that change them applied.
const TextureRule *texture_rules_find(const CsgJob *job, const Map *map);
BrushContents brush_contents(const TextureRule *textures, const MapBrush *brush);
int contents_rank(const CsgRules *rules, int contents);
int contents_as_stored(int contents); // as a leaf will have them

static inline bool contents_are_liquid(int contents) {
    return contents < CONTENTS_SOLID && contents != CONTENTS_SKY;
}

static inline const TextureRule *side_rule(const CsgScene *scene, const Brush *brush, int side) {
    return &scene->textures[brush->source->sides[side].texture];
}

// models.c

// Turns ORIGIN and BOUNDINGBOX brushes into keys, and removes them. Reports any brush whose
// textures disagree about what it is.
void tool_brushes_apply(const CsgJob *job, Map *map, const TextureRule *textures);
// Applies the game's own moves and -scale, and makes pivoting models relative to their origins.
void entities_place(const CsgJob *job, Map *map);

typedef struct {
    ARRAY(HullShape *) all;
    const HullShape *defaults[MAX_HULLS];
} HullShapes;

bool is_lighting_key(const KeyValue *pair); // one that rad may read from a group

// Merges groups and detail into the world, numbers the models, and settles what each brush is.
CsgScene models_gather(const CsgJob *job, const Map *map, const TextureRule *textures,
                       const HullShapes *shapes);
// Gives each model the bounds that the BSP will store, once its brushes have their planes.
void models_bound(const CsgJob *job, CsgScene *scene);

// planes.c

// Gives every brush its sides, its bevels, and its welded planes in hull 0. One that is broken is
// reported, and is in no hull.
void brushes_weld(const CsgJob *job, CsgScene *scene);

// For a brush that is not part of the scene. A broken one has no sides, and empty bounds.
BrushSides map_brush_sides(const CsgJob *job, const MapBrush *brush, Box *bounds);
Box map_brush_bounds(const CsgJob *job, const MapBrush *brush);

// entities.c

// Numbers written into keys, in forms that the engines read.
void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector);
void set_given_bounds(Arena *arena, Entity *keys, Box box); // zhlt_minsmaxs, in whole units

static inline Vec3 rounded(Vec3 point) {
    return vec3(round(point.x), round(point.y), round(point.z));
}

// Makes the entities what the entity lump will hold.
void entities_finish(const CsgJob *job, CsgScene *scene);

// styles.c

enum { FIRST_SWITCHED_STYLE = 32 }; // the games keep the lower ones for their flickers

// Gives each switched light a style, and writes it into the entities. Quake's rad does that itself,
// so there they are only counted, except under -onlyents.
void styles_assign_halflife(const CsgJob *job, CsgScene *scene);
void styles_assign_quake(const CsgJob *job, CsgScene *scene);

// checks.c

// Tells of each row of the game's `idle_keys` once, and of each entity of its `foreign_classes`.
void idle_keys_report(const CsgJob *job, const Map *map);
// Warns of each target that is the name of no entity.
void targets_check(const CsgJob *job, const Map *map);
// Reports what lies further out than the format or the engine can place it.
void coordinates_check(const CsgJob *job, const CsgScene *scene);

// hullshape.c, expand.c

// Takes the info_hullshape entities out of the map.
HullShapes hull_shapes_take(const CsgJob *job, Map *map);
// The shape that an entity's brushes grow by in a hull, or null for the box.
const HullShape *hull_shape_for(const CsgJob *job, const HullShapes *shapes, const Entity *keys,
                                int hull);
// Gives each brush its planes in the collision hulls. They are added to a copy of the array of
// planes, so that hull 0 can be clipped meanwhile, by a copy of the scene.
void brushes_expand(const CsgJob *job, CsgScene *scene);

// nearby.c

// Takes out of every hull the brushes of a heap that lie wholly within another. They add nothing to
// its surface, and clipping each of them by all the rest would take quadratic time.
void brushes_drop_buried(const CsgJob *job, CsgScene *scene);

// A tree for each model, of its brushes at their largest. An item counts from the model's first.
const BoxTree *brushes_index(const CsgJob *job, const CsgScene *scene);

// clip.c

// What one brush gives to one hull. A stored face's `texinfo` is still the number of its side.
typedef struct {
    CsgBrush volume; // it has no sides if the brush fills nothing
    CsgFaces faces;
} ClippedBrush;

// Both give an item for each brush of the scene. The second takes longest, and shows progress.
ClippedBrush *clip_drawn_hull(const CsgJob *job, const CsgScene *scene, const BoxTree *trees);
void clip_collision_hulls(const CsgJob *job, const CsgScene *scene, const BoxTree *trees,
                          CsgPackedBrush *const packed[MAX_HULLS]);

// scenery.c

// -mergeentities. Call once the entities are placed.
void scenery_merge(const CsgJob *job, Map *map);
// -autonull: the world's faces that a func_wall wholly hides are no longer drawn.
void scenery_null_hidden(const CsgJob *job, const CsgScene *scene, ClippedBrush *drawn);

// images.c

TextureSearch *images_search(const CsgJob *job);
const uint8_t *images_palette(const CsgJob *job, const WadSources *wads);

// The name to store for a texture that is a loose image, or null if it is none.
const char *image_name_settle(const CsgJob *job, const WadSources *wads, const char *name);
// The texture of a loose image: in a palette of its own, or under -notex its size alone.
bool image_texture(const CsgJob *job, const char *name, Miptex *texture);

// textures.c

// The textures that the BSP will hold, taken from the WADs as faces ask for them.
typedef struct {
    const CsgJob *job;
    WadSources *wads;
    const uint8_t *palette; // that Quake's textures share; null for the stand-in
    Miptexes textures;
    ARRAY(Place) places; // of the first face with each
    NameTable names;     // in lower case
    Strings asked;       // the name of each as the map has it, which may be too long for a BSP
    Ints missing;
} TextureSet;

// Drops the folders that some editors put before a name.
void texture_names_settle(const CsgJob *job, Map *map, const WadSources *wads);
// Reads side by side the textures that are about to be asked for.
void texture_set_read_ahead(const TextureSet *set, Strings names);
int texture_set_find(TextureSet *set, const char *name, Place place);
// Adds the other frames of animations, reports what is missing, and gives the world its wad key.
void texture_set_finish(TextureSet *set, Entity *world);

// loadable.c

// Call once the set is whole. It may embed textures, and so change which WADs are used.
void textures_make_loadable(const TextureSet *set);

// brushlist.c

BspxLump brush_list_lump(const CsgJob *job, const CsgScene *scene);

// assemble.c

// Makes x.csg of the scene. Its models' brushes are to be in `packed`, and those of hull 0 are put
// there, with their texinfos numbered. The planes are left to the caller.
CsgFile csg_assemble(const Map *map, CsgScene *scene, const ClippedBrush *drawn, TextureSet *set,
                     CsgPackedBrush *const packed[MAX_HULLS]);

// texchart.c

void texture_chart_print(const CsgJob *job, const CsgScene *scene, const ClippedBrush *drawn,
                         const CsgFile *file);

// onlyents.c

// Replaces a finished BSP's entities by the scene's. Gives the new side file, unless `side` is
// null.
Bytes entities_replace(const CsgJob *job, CsgScene *scene, Bsp *bsp, const char *path,
                       SideFile *side);
