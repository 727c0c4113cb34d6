// Numbers the ways in which textures lie on faces.
#pragma once

#include "common/format/csgfile.h"
#include "csg/scene.h"
#include "csg/texture/textures.h"

typedef struct {
    TextureSet textures;
    ARRAY(BspTexinfo) texinfos;
    HashTable lookup;
    int *numbers; // for each of the map's textures, its index in the set plus one, or 0
} TexinfoTable;

// The texinfo of a side, of which `face` is a part. A projection that is no use is replaced.
int texinfo_find(TexinfoTable *table, const Scene *scene, const Brush *brush, int side,
                 const CsgFace *face);
