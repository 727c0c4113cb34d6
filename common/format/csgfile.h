// x.csg: the clipped brushes that csg hands to bsp. It is scratch, and private to one version.
#pragma once

#include "common/format/entities.h"
#include "common/format/miptex.h"
#include "common/game/game.h"
#include "common/math/winding.h"

// Two brushes that face each other across a gap this narrow touch: no face is left between them.
#define CSG_EPSILON 0.01

typedef enum {
    SIGHT_NORMAL,  // as its contents suggest
    SIGHT_CLEAR,   // solid, but what lies within and behind it is drawn, as with a fence
    SIGHT_BLOCKED, // neither solid nor sealing, but vis does not look through its surface
} CsgSight;

// A convex volume: all that lies behind every one of its sides.
typedef struct {
    Ints sides; // plane numbers, facing outwards
    Box bounds;
    int contents; // empty only with SIGHT_BLOCKED: otherwise such a brush leaves only faces
    int rank;     // where brushes overlap, the highest rank gives the contents
    int detail;   // 0 is structure, which alone seals the map and blocks vis; lower is cut first
    CsgSight sight;
    Place place;
} CsgBrush;

typedef enum {
    FACE_DRAWN,    // stored in the BSP
    FACE_UNLISTED, // stored and lit, but in no leaf's list
    FACE_NULL,     // bounds a volume but is not stored; all faces of the collision hulls are these
    FACE_HINT,     // forces a split, and so a portal
    FACE_STEER,    // buried in solid: the mapper offers its plane as a splitter, never a needed one
} CsgFaceKind;

// What other brushes left of a brush's side, looking out along its plane. A surface seen from
// both sides, such as water's, is two faces. Together with the hints, the faces of a hull cover
// every boundary between different contents, even if only structure is counted.
//
// A stored face need not lie on such a boundary: it may hang in the open, run on behind finer
// detail, or look into a solid that is seen through, as a fence or a glass door is.
typedef struct {
    Winding winding;
    int plane;
    int texinfo; // -1 unless it is stored
    CsgFaceKind kind;
    int detail;
    int group; // an index into the file's `groups`, or -1; faces of two groups are never merged
} CsgFace;

typedef ARRAY(CsgBrush) CsgBrushes;
typedef ARRAY(CsgFace) CsgFaces;

typedef struct {
    CsgBrushes brushes;
    CsgFaces faces;
} CsgHull;

// A brush of one hull with its faces, or a run of such from one source file, as x.csg holds them.
typedef struct {
    Bytes bytes;
    const char *file;
    int volume_count, face_count;
} CsgPackedBrush;

// csg gives the writer `packed`, and the reader gives bsp `hulls`.
typedef struct {
    int entity; // an index into the file's `entities`
    Box bounds; // as the BSP stores them
    ARRAY(CsgPackedBrush) packed[MAX_HULLS];
    CsgHull hulls[MAX_HULLS];
} CsgModel;

typedef struct {
    // Of the source, if the user ran csg; 0 if bsp did. It tells bsp whether to run csg again.
    uint64_t source_checksum;
    bool only_entities; // csg has changed the BSP itself, and all that follows is empty
    Problems problems;  // csg's, if bsp ran it and so answers for them

    Target target;
    Box hull_boxes[MAX_HULLS]; // the game's, unless a hull file changed them
    bool wide_format;          // BSP2 was asked for

    Planes planes; // in pairs, as a PlaneTable has them
    ARRAY(BspTexinfo) texinfos;
    Miptexes textures;
    Bytes texture_lump;     // the same, from the reader
    ARRAY(CsgModel) models; // the world first
    ARRAY(BspxLump) bspx;   // finished lumps to pass on

    Entities entities; // as the entity lump will have them, placed in the .map
    Entities groups;   // entities merged into the world that have lighting keys
    Strings wads;      // where each was found
    Strings folders;   // where images and the palette were sought; the last counts most
} CsgFile;

void csg_file_save(Log *log, const char *path, const CsgFile *file);

// Checks every index and number. A damaged or stale file is fatal. The result points into `bytes`.
CsgFile csg_file_read(Arena *arena, Worker *worker, Log *log, const char *path, Bytes bytes);

// A file's source_checksum alone; 0 if there is no such file.
uint64_t csg_file_source(Arena *arena, const char *path);

// csgpack.c

// No real map comes near this, and squares of it are still far from overflow.
#define CSG_FARTHEST 1e7

static inline bool csg_point_is_sound(Vec3 point) {
    return fabs(point.x) < CSG_FARTHEST && fabs(point.y) < CSG_FARTHEST &&
           fabs(point.z) < CSG_FARTHEST;
}

// Into the worker's arena, by way of its scratch. A volume with no sides is left out, but the faces
// still take its `detail`.
CsgPackedBrush csg_brush_pack(Worker *worker, const CsgBrush *volume, const CsgFaces *faces);

// Fills as many volumes and faces as `packed` counts. False if they are not sound within `file`.
bool csg_brushes_unpack(Arena *arena, const CsgFile *file, const CsgPackedBrush *packed,
                        CsgBrush *volumes, CsgFace *faces);
