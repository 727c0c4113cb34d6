// x.src: what vis and rad want to know of a map's source that a BSP cannot hold. It is scratch,
// tied to one BSP by a checksum, and both programs work without it.
#pragma once

#include "common/format/entities.h"
#include "common/game/game.h"

#define SIDE_FILE_EXTENSION ".src"

typedef struct {
    Strings wads;      // where csg found them, in search order
    Entities entities; // the lump's entities, for their places and their keys' lines
    Entities groups;   // entities whose brushes were merged into the world
    Ints face_groups;  // for each face of the BSP, an index into `groups`, or -1
    Target target;     // with a null game if there is no file
    Strings folders;   // where csg sought images and the palette; the last counts most
} SideFile;

Bytes side_file_write(Arena *arena, const SideFile *side, const Bsp *bsp);

// False, with `side` empty, if the file is absent, damaged or for another BSP.
bool side_file_load(Arena *arena, const char *path, const Bsp *bsp, SideFile *side);

// The BSP's entities, placed at their lines in the .map as long as the side file still agrees
// with the lump.
Entities side_file_entities(Arena *arena, Log *log, const char *bsp_path, const Bsp *bsp,
                            const SideFile *side);

// Entities with their places, for our own binary files.
void place_pack(Buffer *out, Place place);
Place place_unpack(Arena *arena, Reader *reader);
void entities_pack(Buffer *out, const Entities *entities);
Entities entities_unpack(Arena *arena, Reader *reader);
