// zhlt_embedlightmap. The game draws see-through entities without their lightmaps, so each of
// their faces can get a texture of its own with the light painted in.
#include "rad/halflife/output/bake.h"
#include "rad/halflife/output/output.h"

#include <string.h>

// A name is "__rad" or "{_rad", the first texinfo in five digits, and five letters of a hash.
// SDHLT keeps the texinfo in the same place, so either can relight the other's BSP.
enum { NUMBER_AT = 5, HASH_AT = 10, NAME_LENGTH = 15 };

// The texinfo that an embedded texture stands in for, or -1 for any other texture.
static int original_texinfo(const char *name) {
    if (strlen(name) != NAME_LENGTH || !text_starts_alike(name + 1, "_rad"))
        return -1;
    int number = 0;
    for (int i = NUMBER_AT; i < HASH_AT; i++) {
        if (!char_is_digit(name[i]))
            return -1;
        number = number * 10 + name[i] - '0';
    }
    return number;
}

static void rewrite_texture_lump(Scene *scene) {
    scene->bsp.texture_lump = texture_lump_write(scene->run->arena, &scene->bsp.textures);
}

void remove_embedded_lightmaps(Scene *scene) {
    Bsp *bsp = &scene->bsp;
    int used_texinfos = 0, used_textures = 0, restored = 0;
    for (BspFace *face = bsp->faces.at; face < bsp->faces.at + bsp->faces.count; face++) {
        const int original = original_texinfo(bsp_face_texture(bsp, face)->name);
        if (original >= 0 && original < face->texinfo) {
            face->texinfo = original;
            memset(face->styles, NO_STYLE, sizeof face->styles); // the extent may have changed
            restored++;
        }
        used_texinfos = max_int(used_texinfos, face->texinfo + 1);
    }
    if (!restored)
        return;
    // What was added for those faces lies at the end of each lump.
    for (; bsp->texinfos.count > used_texinfos; bsp->texinfos.count--) {
        const BspFace user = {.texinfo = bsp->texinfos.count - 1};
        if (original_texinfo(bsp_face_texture(bsp, &user)->name) < 0)
            break;
    }
    for (int i = 0; i < bsp->texinfos.count; i++)
        used_textures = max_int(used_textures, bsp->texinfos.at[i].texture + 1);
    while (bsp->textures.count > used_textures &&
           original_texinfo(bsp->textures.at[bsp->textures.count - 1].name) >= 0)
        bsp->textures.count--;
    scene->textures.count = bsp->textures.count;
    rewrite_texture_lump(scene);
}

// One face's new texture.
typedef struct {
    int face;
    int resolution; // old texels to a new one, each way
    Miptex texture;
} Baking;

typedef struct {
    const Scene *scene;
    const Lightmap *lightmaps;
    ARRAY(Baking) bakings;
} Bakery;

// Engines keep textures from map to map by name, so a name must follow from the pixels.
static void name_texture(Miptex *texture, const Miptex *original, int texinfo, int index) {
    uint64_t hash =
        hash_bytes((uint64_t)index, texture->mips[0], (size_t)texture->width * texture->height);
    hash = hash_bytes(hash, texture->palette, 3 * 256);
    snprintf(texture->name, sizeof texture->name, "%c_rad%05u",
             texture_has_holes(original) ? '{' : '_', (unsigned)texinfo % 100000);
    for (int i = HASH_AT; i < NAME_LENGTH; i++, hash /= 26)
        texture->name[i] = (char)('a' + hash % 26);
}

static void bake(void *context, int index, Worker *worker) {
    const Bakery *bakery = context;
    Baking *baking = &bakery->bakings.at[index];
    const Surface *surface = &bakery->scene->surfaces.at[baking->face];
    baking->texture =
        bake_texture(worker, surface, &bakery->lightmaps[baking->face], baking->resolution);
    name_texture(&baking->texture, surface->texture,
                 bakery->scene->bsp.faces.at[baking->face].texinfo, index);
}

// A coarser texture has a coarser lightmap.
static void resample(Scene *scene, const Baking *baking, Lightmap *lightmap) {
    Surface *surface = &scene->surfaces.at[baking->face];
    const LightmapExtent old = surface->extent;
    surface->extent = bsp_face_extent(&scene->bsp, &scene->bsp.faces.at[baking->face]);
    const LightmapExtent coarse = surface->extent;
    for (Block *block = lightmap->blocks; block < lightmap->blocks + lightmap->count; block++) {
        uint8_t *rgb = NEW_RAW(scene->run->arena, uint8_t, 3 * surface_luxel_count(surface));
        for (int i = 0; i < surface_luxel_count(surface); i++) {
            const int s = i % coarse.size[0] + coarse.first[0],
                      t = i / coarse.size[0] + coarse.first[1];
            const Vec3 light =
                light_between(block->rgb, old.size, s * baking->resolution - old.first[0],
                              t * baking->resolution - old.first[1]);
            for (int channel = 0; channel < 3; channel++)
                rgb[3 * i + channel] = (uint8_t)round(light.v[channel]);
        }
        block->rgb = rgb;
    }
}

static void attach(Scene *scene, const Baking *baking, Lightmap *lightmap) {
    Arena *arena = scene->run->arena;
    Bsp *bsp = &scene->bsp;
    BspFace *face = &bsp->faces.at[baking->face];
    BspTexinfo texinfo = bsp->texinfos.at[face->texinfo];
    texinfo.texture = ARRAY_PUSH(arena, &bsp->textures, baking->texture);
    for (int axis = 0; axis < 2 && baking->resolution > 1; axis++) {
        for (int i = 0; i < 4; i++)
            texinfo.axes[axis][i] /= (float)baking->resolution;
        texinfo.axes[axis][3] += 0.5f;
    }
    face->texinfo = ARRAY_PUSH(arena, &bsp->texinfos, texinfo);
    if (baking->resolution > 1)
        resample(scene, baking, lightmap);
}

// 0 if the entity asks for none.
static int resolution_of(Log *log, const Entity *entity) {
    if (!entity_int(log, entity, "zhlt_embedlightmap", 0))
        return 0;
    const char *key = "zhlt_embedlightmapresolution";
    const int resolution = entity_int(log, entity, key, 0);
    if (resolution >= 0 && resolution <= LUXEL_SIZE && !(resolution & (resolution - 1)))
        return max_int(resolution, 1);
    log_error(log, entity_place(entity, key), "%s is %d; give 1, 2, 4, 8 or 16", key, resolution);
    return 0;
}

static void find_faces(const Scene *scene, Bakery *bakery) {
    for (int model = 1; model < scene->bsp.models.count; model++) {
        const BspModel *stored = &scene->bsp.models.at[model];
        const int resolution = resolution_of(scene->run->log, scene->models[model].entity);
        for (int i = 0; resolution && i < stored->face_count; i++) {
            const int face = stored->first_face + i;
            const Surface *surface = &scene->surfaces.at[face];
            if (surface->has_lightmap && surface->model == model && surface->texture->mips[0])
                ARRAY_PUSH(scene->run->arena, &bakery->bakings, (Baking){face, resolution});
        }
    }
}

void embed_lightmaps(Scene *scene, Lightmap *lightmaps) {
    Run *run = scene->run;
    Bakery bakery = {scene, lightmaps};
    find_faces(scene, &bakery);
    if (!bakery.bakings.count)
        return;
    run_pass(run, "embedded lightmaps");
    run_each(run, bakery.bakings.count, bake, &bakery);

    Miptexes textures = {0}; // the surfaces point into the old list, so it must not move
    for (int i = 0; i < scene->textures.count; i++)
        ARRAY_PUSH(run->arena, &textures, scene->textures.at[i]);
    const size_t before = scene->bsp.texture_lump.size;
    for (int i = 0; i < bakery.bakings.count; i++) {
        attach(scene, &bakery.bakings.at[i], &lightmaps[bakery.bakings.at[i].face]);
        ARRAY_PUSH(run->arena, &textures, bakery.bakings.at[i].texture);
    }
    scene->textures = textures;
    rewrite_texture_lump(scene);
    log_info(run->log, "%d lightmaps embedded, in %d KB of textures", bakery.bakings.count,
             (int)((scene->bsp.texture_lump.size - before) / 1024));
}
