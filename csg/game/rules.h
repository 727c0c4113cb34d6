// csg's row for each game: what its textures, classes and keys mean.
#pragma once

#include "csg/scene.h"

typedef struct {
    const char *key; // a pattern; null ends a table
    const char *reason;
    double neutral;        // the value that asks for nothing
    const char *classname; // null for any entity with brushes
} IdleKey;

struct Rules {
    const TextureRule *textures;
    const char *unlisted_suffix;        // of textures whose faces are in no leaf; may be null
    const char *set_prefixes;           // first characters of textures that come in sets of frames
    const int *strengths;               // each matter overrides those before it; 0 ends the list
    const char *const *world_classes;   // merged into the world; null ends the list
    const char *const *foreign_classes; // known only to other compilers; null ends the list
    const IdleKey *idle_keys;

    bool forgives_flaws;     // open brushes and mixed contents only warn
    bool embeds_textures;    // the engine reads no WADs
    bool needs_whole_blocks; // the engine stops at a texture whose sides are not multiples of 16
    bool liquids_are_clear;  // a liquid hides nothing that is within it
    bool whole_origins;      // origins that csg writes are integers
    bool rad_gives_styles;   // to switched lights, so new entities need another rad
    bool has_hull_shapes;
    bool keeps_group_keys; // rad lights a merged entity's faces by its keys
    int extent_divisor;    // -worldextent over this is the reach from the origin
    int widest_reach;      // that any of its formats holds

    // Changes the map before anything else looks at it. May be null.
    void (*prepare)(const Job *job, Map *map);
    // Moves one entity's brushes and says whether they pivot, once origin brushes are gone.
    void (*place)(const Job *job, const Map *map, MapEntity *entity);
    // Reads the keys that apply to all of an entity's brushes.
    void (*treat)(const Job *job, const Entity *keys, Treatment *treatment);
    // Settles a brush's matter, hulls and detail, or reports that it cannot be where it is.
    void (*admit)(const Job *job, Brush *brush);
    // Turns the extent of a model's brushes into the bounds that the BSP stores.
    Box (*bound)(const Job *job, Entity *keys, const Model *model, Box extent);
    // Rewrites the entities for the engine and for rad, once models are numbered.
    void (*finish)(const Job *job, Entities *entities);
};

extern const Rules halflife_rules, quake_rules;

const Rules *rules_of_game(const Game *game);

// A row for each of the map's textures, with the flags that change them applied.
const TextureRule *rules_of_textures(const Job *job, const Map *map);

bool class_is_among(const Entity *keys, const char *const *classes); // in any letter case
bool rules_merge_class(const Rules *rules, const Entity *keys);
int rules_rank(const Rules *rules, int matter);
