// Writes what Hammer or J.A.C.K. would save for a small map.
#pragma once

#include "tests/support/mapmaker.h"

// A box, whose faces all have one texture.
typedef struct {
    Box box;
    const char *texture;
    double offset, rotation, scale; // a scale of 0 is 1
    double bend;                    // raises one corner of its top
} SavedBrush;

typedef struct {
    const char *classname; // null ends a list
    const char *keys;      // "key=value|key=value"
    Vec3 origin;
    int spawnflags, angle;
    const SavedBrush *brushes; // a null texture ends them
    int groups;                // how many lie around it
    bool is_hidden;
} SavedEntity;

typedef struct {
    const SavedEntity *entities; // the world first
    // A path called "way", of path_corners. Each stop's `classname` is its own name, or "".
    const SavedEntity *stops;
    int direction; // one way, circular or ping-pong
} SavedMap;

enum { RMF_1_6 = 16, RMF_1_8 = 18, RMF_2_2 = 22, JMF_121 = 121, JMF_122 = 122 };

Bytes editor_file_make(Arena *arena, SavedMap map, int version);

// A lit room with a door and a path, in the texture "white".
SavedMap saved_specimen(void);
