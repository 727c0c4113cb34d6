// -texchart: what each texture costs the BSP, and which of them could cost less.
#include "csg/csg.h"

// Halving such a texture's sides would still leave a texel for each that the map shows.
#define LEAST_USE 0.25

typedef struct {
    const Miptex *texture;
    int bytes;     // in the texture lump
    double area;   // of its faces, in units
    double texels; // that those faces show
    uint64_t hash; // of its picture; 0 if that stays in a WAD
} TextureCost;

static TextureCost cost_of(Arena *scratch, const Miptex *texture) {
    const ArenaMark mark = arena_mark(scratch);
    Buffer stored = {.arena = scratch};
    miptex_write(&stored, texture);
    const uint64_t hash =
        hash_bytes(0, stored.data + MIPTEX_NAME_SIZE, stored.size - MIPTEX_NAME_SIZE);
    const TextureCost cost = {texture, (int)stored.size, .hash = texture->mips[0] ? hash : 0};
    arena_release(scratch, mark);
    return cost;
}

static void add_face(TextureCost *costs, const CsgFile *file, const CsgFace *face) {
    const BspTexinfo *texinfo = &file->texinfos.at[face->texinfo];
    const float *s = texinfo->axes[0], *t = texinfo->axes[1];
    const Vec3 density = vec3_cross(vec3(s[0], s[1], s[2]), vec3(t[0], t[1], t[2]));
    const Vec3 area = winding_area_vector(face->winding);
    costs[texinfo->texture].area += vec3_length(area);
    costs[texinfo->texture].texels += fabs(vec3_dot(density, area));
}

static int compare_costs(const void *a, const void *b, const void *context) {
    (void)context;
    const TextureCost *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes)
                                         : COMPARE(second->area, first->area);
}

static const char *remark(Arena *arena, const TextureCost *costs, int index) {
    const TextureCost *cost = &costs[index];
    if (!cost->hash)
        return "  (in its WAD)";
    for (int i = index - 1; i >= 0 && costs[i].bytes == cost->bytes; i--)
        if (costs[i].hash == cost->hash)
            return text_print(arena, "  (the same picture as %s)", costs[i].texture->name);
    const double use = cost->texels / ((double)cost->texture->width * cost->texture->height);
    if (cost->area > 0 && use <= LEAST_USE)
        return text_print(arena, "  (larger than its use: the map shows %.0f%% of it)", 100 * use);
    return "";
}

void texture_chart_print(const CsgJob *job, const CsgScene *scene, const ClippedBrush *drawn,
                         const CsgFile *file) {
    const Miptexes *textures = &file->textures;
    const double lump_size = (double)texture_lump_size(textures);
    TextureCost *costs = NEW(job->arena, TextureCost, textures->count);
    for (int i = 0; i < textures->count; i++)
        costs[i] = cost_of(&job->worker->scratch, &textures->at[i]);
    for (int b = 0; b < scene->brushes.count; b++) {
        const CsgFaces *faces = &drawn[b].faces;
        for (int i = 0; i < faces->count; i++)
            if (faces->at[i].texinfo >= 0)
                add_face(costs, file, &faces->at[i]);
    }
    sort_stable(job->arena, costs, textures->count, sizeof *costs, compare_costs, NULL);
    log_info(job->log, "%-15s %9s %9s %6s %11s", "texture", "size", "bytes", "share", "area");
    for (int i = 0; i < textures->count; i++) {
        const Miptex *texture = costs[i].texture;
        log_info(job->log, "%-15s %9s %9d %5.1f%% %11.0f%s", texture->name,
                 text_print(job->arena, "%dx%d", texture->width, texture->height), costs[i].bytes,
                 100.0 * costs[i].bytes / lump_size, costs[i].area, remark(job->arena, costs, i));
    }
}
