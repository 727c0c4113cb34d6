#include "vis/ambient.h"

#include "common/format/bspquery.h"

enum { FULL_VOLUME = 255 };

// Quake has no sound for slime, so slime is heard as water.
static const struct {
    const char *prefix;
    Ambient source, heard_as;
} sounds[] = {
    {"sky", AMBIENT_SKY, AMBIENT_SKY},        {"*water", AMBIENT_WATER, AMBIENT_WATER},
    {"*04wat", AMBIENT_WATER, AMBIENT_WATER}, {"*slime", AMBIENT_SLIME, AMBIENT_WATER},
    {"*lava", AMBIENT_LAVA, AMBIENT_LAVA},
};

// The Ambient that a texture is heard as, or -1.
static int texture_sound(const char *name, const VisSettings *settings) {
    for (int i = 0; i < COUNT_OF(sounds) && !settings->silent; i++)
        if (text_starts_alike(name, sounds[i].prefix) && !settings->silenced[sounds[i].source])
            return (int)sounds[i].heard_as;
    return -1;
}

// The same for each face. A group of brushes is silenced by its `_noambient`.
static int *face_sounds(Run *run, const Bsp *bsp, const SideFile *side,
                        const VisSettings *settings) {
    bool *silent = NEW(run->arena, bool, side->groups.count);
    for (int i = 0; i < side->groups.count; i++)
        silent[i] = entity_int(run->log, &side->groups.at[i], "_noambient", 0);
    int *of_face = NEW_RAW(run->arena, int, bsp->faces.count);
    for (int face = 0; face < bsp->faces.count; face++) {
        const int group = face < side->face_groups.count ? side->face_groups.at[face] : -1;
        const char *name = bsp_face_texture(bsp, &bsp->faces.at[face])->name;
        of_face[face] = group >= 0 && silent[group] ? -1 : texture_sound(name, settings);
    }
    return of_face;
}

void store_ambient_levels(Run *run, Bsp *bsp, Matrix sees, Ints leaf_clusters, const SideFile *side,
                          const VisSettings *settings, bool only_lower) {
    const int *of_face = face_sounds(run, bsp, side, settings);
    uint64_t *sounding[AMBIENT_COUNT]; // sets of clusters
    for (int sound = 0; sound < AMBIENT_COUNT; sound++)
        sounding[sound] = NEW(run->arena, uint64_t, sees.words);
    for (int i = 0; i < leaf_clusters.count; i++) {
        const BspLeaf *leaf = &bsp->leaves.at[i + 1];
        for (int mark = leaf->first_mark; mark < leaf->first_mark + leaf->mark_count; mark++)
            if (of_face[bsp->marks.at[mark]] >= 0)
                bitset_add(sounding[of_face[bsp->marks.at[mark]]], leaf_clusters.at[i]);
    }
    for (int i = 0; i < leaf_clusters.count; i++) {
        const uint64_t *row = matrix_row(sees, leaf_clusters.at[i]);
        for (int sound = 0; sound < AMBIENT_COUNT; sound++) {
            uint64_t heard = 0;
            for (int word = 0; word < sees.words; word++)
                heard |= row[word] & sounding[sound][word];
            uint8_t *level = &bsp->leaves.at[i + 1].ambient[sound];
            if (!heard)
                *level = 0;
            else if (!only_lower)
                *level = FULL_VOLUME;
        }
    }
}
