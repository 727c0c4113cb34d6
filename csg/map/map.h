// A .map file in memory, whichever dialect it was written in.
#pragma once

#include "common/base/hash.h"
#include "common/format/entities.h"
#include "common/math/box.h"

// Each is far above any real map, and low enough that a file past it is refused in a moment.
enum {
    MAX_MAP_ENTITIES = 65536,
    MAX_MAP_BRUSHES = 131072,
    MAX_MAP_SIDES = 1048576,
    MAX_MAP_KEYS = 1048576,
    MAX_MAP_FILES = 4096,
    MAX_BRUSH_SIDES = 1024,
    MAX_ENTITY_KEYS = 4096,
    MAX_INCLUDE_DEPTH = 16,
};

// A texel coordinate of a point p is axis . p + offset.
typedef struct {
    Vec3 axis;
    double offset;
} TextureAxis;

typedef struct {
    TextureAxis s, t;
} Projection;

typedef struct {
    Vec3 points[3]; // clockwise seen from outside
    Projection projection;
    int texture; // an index into the map's `textures`
    int line;
    bool in_tiles; // the projection counts whole textures, not texels
} MapSide;

typedef struct {
    MapSide *sides;
    int side_count;
    Place place;
} MapBrush;

typedef struct {
    Entity keys;
    ARRAY(MapBrush) brushes;
    bool has_model; // it was given brushes, even if none is left
    bool pivots;    // its model is stored relative to its origin
    bool spins;     // and its bounds must hold it at any angle
} MapEntity;

typedef ARRAY(MapEntity) MapEntities;

typedef struct {
    MapEntities entities; // the world first
    Strings textures;     // each name once, whatever its letter case
    bool last_axis_wins;  // set before reading: see projection_standard

    // The reader's own.
    HashTable texture_lookup;
    int entity_count, brush_count, side_count, key_count, file_count;
    size_t size;
} Map;

// The entities of one file, which counts towards the map's limits and shares its textures. A brush
// with a mistake is reported and left out; a mistake in the braces is fatal.
MapEntities map_read(Arena *arena, Log *log, Map *map, const char *path);

// Appends a file's entities to the map's. Every worldspawn after the first is merged into it.
void map_load(Arena *arena, Log *log, Map *map, const char *path);

// A copy of each entity's keys, sharing its pairs.
Entities map_keys(Arena *arena, const Map *map);

// The file that a name on the command line means. Failing a .map, an editor's own file of that name
// will do, since reading it tells the mapper to export.
const char *map_find_source(Arena *arena, const char *name, const char *stem);

// Where a file that `from` names is: beside that file or else in the working folder. Null if
// neither.
const char *map_find_file(Arena *arena, const char *from, const char *name);

static inline Vec3 origin_of(const Entity *keys) {
    return entity_vec3(NULL, keys, "origin", vec3(0, 0, 0));
}

static inline Place side_place(const MapBrush *brush, int side) {
    Place place = brush->place;
    place.line = brush->sides[side].line;
    return place;
}
