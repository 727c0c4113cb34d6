// The files that editors save: Hammer's .rmf and J.A.C.K.'s .jmf. Reading one gives the entities
// that the editor's export would hold, in its order, with the points as they were saved.
#pragma once

#include "csg/map.h"

bool is_editor_file(const char *path); // by its extension

// The contents tell which editor wrote the file, and any damage is fatal.
MapEntities editor_file_read(Arena *arena, Log *log, Map *map, const char *path);

// The rest is for this folder alone.

typedef struct {
    Arena *arena;
    Log *log;
    Map *map;
    const char *path;
    Reader in;
    int version; // for an .rmf, in tenths
    MapEntities entities;
    bool hides; // something is hidden in the editor's views
} EditorFile;

void rmf_read(EditorFile *file);
void jmf_read(EditorFile *file);

// These stop at the end of the file, so their callers need not look.
_Noreturn void editor_damaged(const EditorFile *file, const char *fault);
Bytes editor_bytes(EditorFile *file, size_t size);
int editor_int(EditorFile *file);
int editor_count(EditorFile *file, size_t item_size);   // that the rest of the file could hold
const char *editor_text(EditorFile *file, size_t size); // up to the first NUL of a field
int editor_texture(EditorFile *file, size_t size);      // the same, as an index for a MapSide
Vec3 editor_point(EditorFile *file);                    // exactly as it is stored
// To six digits, as the export gives it. That restores the 0.3 that was typed, and lets faces whose
// alignments differ only by the editor's rounding share a texinfo and be merged.
double editor_number(EditorFile *file);
void editor_axis(EditorFile *file, Vec3 *axis, double *offset);

void place_at_centre(Place *place, Box box); // of a box, unless it is empty

// Entities and brushes count towards the map's limits. An entity is known by its index.
int editor_add_entity(EditorFile *file, const char *classname);
MapBrush editor_new_brush(EditorFile *file, int entity, int side_count);
void editor_add_brush(EditorFile *file, MapBrush brush, Box corners);
// Replaces an earlier value of the key. A classname is no key: the editors store it apart.
void editor_set_key(EditorFile *file, Entity *keys, const char *key, const char *value);
// Gives the entity its place for messages, and if it has no brushes its origin.
void editor_place_entity(EditorFile *file, int index, Vec3 origin);

// A line of stops, drawn with the path tool.
typedef struct {
    const char *name; // "" to be named after the path
    Vec3 origin;
    Entity keys;
} PathNode;

typedef struct {
    const char *name, *classname;
    int direction;
    ARRAY(PathNode) nodes;
} EditorPath;

typedef ARRAY(EditorPath) EditorPaths;

// Makes room for a path's nodes, whose count is next in the file.
void editor_start_nodes(EditorFile *file, EditorPath *path, size_t least_size);
// Adds an entity for each stop, which targets the next.
void editor_add_paths(EditorFile *file, EditorPaths paths);
