// A map in memory, whichever editor wrote it, and how it is read.
#pragma once

#include "common/base/hash.h"
#include "common/base/scanner.h"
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
} TextureProjection;

typedef struct {
    Vec3 points[3]; // clockwise seen from outside
    TextureProjection projection;
    int texture;   // an index into the map's `textures`
    int line;      // 0 if its file is not text
    bool in_tiles; // the projection counts whole textures, not texels
} MapSide;

typedef struct {
    MapSide *sides;
    int side_count;
    Place place;
    const Entity *lighting_keys; // if an external map gave it others than its entity's
} MapBrush;

typedef struct {
    Entity keys;
    ARRAY(MapBrush) brushes;
    bool has_model; // it was given brushes, even if none is left
    bool pivots;    // its model is stored relative to its origin
    bool spins;     // and its bounds must hold it at any angle
} MapEntity;

typedef ARRAY(MapEntity) MapEntities;

// Distinct names, numbered as they come. A zeroed table is empty.
typedef struct {
    Strings names;
    HashTable lookup;
} NameTable;

typedef struct {
    MapEntities entities;     // the world first
    Strings textures;         // each name once, whatever its letter case
    bool last_axis_wins;      // set before reading: see projection_standard
    Worker *worker;           // likewise: the calling thread's
    const char *game_comment; // in which the first text file names its game; or empty, or null
    bool is_partial;          // a region brush has left some of it out
    bool from_editor;         // its first file is an .rmf or a .jmf, and so lists no WADs

    // The readers' own.
    HashTable texture_lookup;
    int entity_count, brush_count, side_count, key_count, file_count;
    size_t size;
} Map;

static inline Place side_place(const MapBrush *brush, int side) {
    Place place = brush->place;
    place.line = brush->sides[side].line;
    return place;
}

// Not of unit length; zero if the points are in line.
static inline Vec3 side_direction(const MapSide *side) {
    return vec3_cross(vec3_sub(side->points[0], side->points[1]),
                      vec3_sub(side->points[2], side->points[1]));
}

// load.c

// The file that a name on the command line means. Failing a .map, an editor's own file of that name
// will do, even one that cannot be compiled, since reading it tells the mapper to export.
const char *map_find_source(Arena *arena, Log *log, const char *name, const char *stem);

// The entities of one file, which counts towards the map's limits and shares its textures.
MapEntities map_read(Arena *arena, Log *log, Map *map, const char *path);

// Appends a file's entities to the map's. Every worldspawn after the first is merged into it.
void map_load(Arena *arena, Log *log, Map *map, const char *path);

// mapfile.c

// A brush with a mistake is reported and left out; a mistake in the braces is fatal.
MapEntities map_file_read(Arena *arena, Log *log, Map *map, const char *path);

// Reads the key and value at the scanner into the entity, where they replace an earlier pair of
// that key. A line that is no pair is reported and passed over.
void pair_read(Arena *arena, Log *log, Scanner *in, Entity *entity);

// map.c

// The number of a name, in its own letter case. A new one is added, and not copied.
int name_table_find(Arena *arena, NameTable *table, const char *name);

// Stops if a count of `what` has passed one of the limits above.
void map_check_limit(Log *log, Place place, int count, int limit, const char *what);

// The index of a name among the map's `textures`, to which it is added if it is new.
int map_texture_index(Arena *arena, Map *map, Bytes name);

// A copy of each entity's keys, sharing its pairs.
Entities map_keys(Arena *arena, const Map *map);

// Where a file that `from` names is: beside that file or else in the working folder. Null if
// neither.
const char *map_find_file(Arena *arena, const char *from, const char *name);

// A texture's place on a face, as an editor shows it.
typedef struct {
    double offset[2];
    double rotation; // in degrees
    double scale[2];
} TextureAlignment;

#define PLAIN_ALIGNMENT ((TextureAlignment){{0, 0}, 0, {1, 1}})

// Projects along the axis nearest the normal. Of z, x and y the first wins a tie, or the last.
TextureProjection projection_standard(Vec3 normal, TextureAlignment alignment, bool last_axis_wins);
TextureProjection projection_valve(Vec3 u, Vec3 v, TextureAlignment alignment);

// QuArK's: the first point is the texture's corner, and the others lie 128 texels along its edges.
// `down` is the point, 1 or 2, on the t axis.
TextureProjection projection_of_points(const Vec3 points[3], int down);

// Radiant's brush primitives: a matrix on a frame within the face, counting whole textures.
TextureProjection projection_of_matrix(Vec3 normal, const Vec3 rows[2]);

// False if the texture would be smeared into stripes, or its numbers are out of all reason.
bool projection_covers(TextureProjection projection, Vec3 normal);

// Scales along the axes, then turns, then moves.
typedef struct {
    Vec3 scale;  // no part is 0
    Vec3 angles; // pitch, yaw, roll
    Vec3 move;
    bool slides_textures; // they stay where they are while the brushes move
} MapTransform;

static inline MapTransform transform_about(Vec3 centre, double scale, Vec3 move) {
    return (MapTransform){.scale = vec3(scale, scale, scale),
                          .move = vec3_add(move, vec3_scale(centre, 1 - scale))};
}

Vec3 transform_point(const MapTransform *transform, Vec3 point);
void transform_brushes(const MapTransform *transform, MapEntity *entity);
