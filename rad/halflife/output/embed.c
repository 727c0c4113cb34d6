#include "rad/halflife/output/embed.h"

#include "rad/halflife/output/quantise.h"
#include "rad/surface/surfaces.h"
#include "rad/trace/occluders.h"

#include <string.h>

// A name is "__rad" or "{_rad", the first texinfo in five digits, and five letters of a hash.
// Other compilers read and write the same.
enum { NUMBER_AT = 5, HASH_AT = 10, NAME_LENGTH = 15 };

// The lightmap byte that leaves a texel as it is, and the game's curve about it.
#define NEUTRAL_LIGHT 188.0
#define LIGHT_GAMMA 1.05

// A baked texel is clear unless more than this share of it is not.
#define LEAST_COVER 0.4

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
    for (; bsp->texinfos.count > used_texinfos; bsp->texinfos.count--) {
        const BspFace user = {.texinfo = bsp->texinfos.count - 1};
        if (original_texinfo(bsp_face_texture(bsp, &user)->name) < 0)
            break;
    }
    for (int i = 0; i < bsp->texinfos.count; i++)
        used_textures = max_int(used_textures, bsp->texinfos.at[i].texture + 1);
    while (bsp->textures.count > used_textures &&
           original_texinfo(bsp->textures.at[bsp->textures.count - 1].name) >= 0)
        scene->textures.count = --bsp->textures.count;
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
    double gains[257]; // by lightmap byte
    ARRAY(Baking) bakings;
} Bakery;

// A block's light at a place in luxels.
static Vec3 light_between(const uint8_t *rgb, const int size[2], double s, double t) {
    s = clamp_double(s, 0, size[0] - 1);
    t = clamp_double(t, 0, size[1] - 1);
    Vec3 light = vec3(0, 0, 0);
    for (int row = (int)t; row <= min_int((int)t + 1, size[1] - 1); row++)
        for (int column = (int)s; column <= min_int((int)s + 1, size[0] - 1); column++) {
            const uint8_t *luxel = rgb + 3 * (row * size[0] + column);
            light = vec3_step(light, vec3(luxel[0], luxel[1], luxel[2]),
                              (1 - fabs(s - column)) * (1 - fabs(t - row)));
        }
    return light;
}

static int wrap(int value, int size) {
    return (value % size + size) % size;
}

// The lit mean of a square of the face's texture, from texel (s, t).
static Texel bake_texel(const Bakery *bakery, int face, uint8_t colours[256][3], int s, int t,
                        int side) {
    const Surface *surface = &bakery->scene->surfaces.at[face];
    const Miptex *texture = surface->texture;
    Vec3 sum = vec3(0, 0, 0);
    int covered = 0;
    for (int row = t; row < t + side; row++)
        for (int column = s; column < s + side; column++) {
            const int index = texture->mips[0][wrap(row, texture->height) * texture->width +
                                               wrap(column, texture->width)];
            if (index == CLEAR_TEXEL && texture_has_holes(texture))
                continue;
            sum = vec3_add(sum, vec3(colours[index][0], colours[index][1], colours[index][2]));
            covered++;
        }
    Texel texel = {.is_clear = covered <= LEAST_COVER * side * side};
    const Lightmap *lightmap = &bakery->lightmaps[face];
    if (texel.is_clear || !lightmap->count || lightmap->blocks[0].style != 0)
        return texel;
    const Vec3 light = light_between(lightmap->blocks[0].rgb, surface->extent.size,
                                     (s + side / 2.0) / LUXEL_SIZE - surface->extent.first[0],
                                     (t + side / 2.0) / LUXEL_SIZE - surface->extent.first[1]);
    for (int i = 0; i < 3; i++) {
        const double *gains = bakery->gains + (int)light.v[i];
        const double gain = gains[0] + (gains[1] - gains[0]) * (light.v[i] - floor(light.v[i]));
        texel.rgb[i] = (uint8_t)round(min_double(sum.v[i] / covered * gain, 255));
    }
    return texel;
}

// The texture tiles, and is larger than the face: so it shows the face in the middle of one tile's
// worth of texels, wherever those fall. A coarse one is shifted to centre its texels on luxels.
static Texel *bake_mip(Arena *arena, const Bakery *bakery, const Baking *baking, int level) {
    const Surface *surface = &bakery->scene->surfaces.at[baking->face];
    const int size[2] = {baking->texture.width >> level, baking->texture.height >> level};
    const int side = baking->resolution << level, shift = baking->resolution / 2;
    int first[2];
    for (int i = 0; i < 2; i++) {
        const double middle =
            LUXEL_SIZE * (surface->extent.first[i] + (surface->extent.size[i] - 1) / 2.0);
        first[i] = (int)floor((middle + shift) / side) - size[i] / 2;
    }
    uint8_t colours[256][3];
    miptex_colours(surface->texture, colours);
    Texel *texels = NEW(arena, Texel, size[0] * size[1]);
    for (int t = first[1]; t < first[1] + size[1]; t++)
        for (int s = first[0]; s < first[0] + size[0]; s++)
            texels[wrap(t, size[1]) * size[0] + wrap(s, size[0])] =
                bake_texel(bakery, baking->face, colours, s * side - shift, t * side - shift, side);
    return texels;
}

// A power of two, with room round the face so that the game's filter does not wrap.
static int baked_size(int luxels, int resolution) {
    const int texels = (luxels - 1) * LUXEL_SIZE + max_int(LUXEL_SIZE, 4 * resolution);
    int size = 16;
    while (size * resolution < texels)
        size *= 2;
    return size;
}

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
    Miptex *texture = &baking->texture;
    texture->width = baked_size(surface->extent.size[0], baking->resolution);
    texture->height = baked_size(surface->extent.size[1], baking->resolution);

    uint8_t(*palette)[3] = arena_alloc(&worker->arena, 256, sizeof *palette);
    palette[CLEAR_TEXEL][2] = 255;
    texture->palette = palette[0];
    for (int level = 0, colours = 0; level < COUNT_OF(texture->mips); level++) {
        const int count = (texture->width * texture->height) >> (2 * level);
        const Texel *texels = bake_mip(&worker->scratch, bakery, baking, level);
        if (level == 0)
            colours = palette_choose(&worker->scratch, texels, count, CLEAR_TEXEL, palette);
        uint8_t *pixels = NEW_RAW(&worker->arena, uint8_t, count);
        for (int i = 0; i < count; i++)
            pixels[i] =
                (uint8_t)(texels[i].is_clear ? CLEAR_TEXEL
                                             : palette_nearest(palette, colours, texels[i]));
        texture->mips[level] = pixels;
    }
    name_texture(texture, surface->texture, bakery->scene->bsp.faces.at[baking->face].texinfo,
                 index);
}

// A coarser texture has a coarser lightmap.
static void resample(Scene *scene, const Baking *baking, Lightmap *lightmap) {
    Surface *surface = &scene->surfaces.at[baking->face];
    const LightmapExtent old = surface->extent;
    const LightmapExtent new = surface->extent =
        bsp_face_extent(&scene->bsp, &scene->bsp.faces.at[baking->face]);
    for (Block *block = lightmap->blocks; block < lightmap->blocks + lightmap->count; block++) {
        uint8_t *rgb = NEW_RAW(scene->run->arena, uint8_t, 3 * surface_luxel_count(surface));
        for (int i = 0; i < surface_luxel_count(surface); i++) {
            const int s = i % new.size[0] + new.first[0], t = i / new.size[0] + new.first[1];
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
    for (int i = 0; i < COUNT_OF(bakery.gains); i++)
        bakery.gains[i] = pow_portable(i / NEUTRAL_LIGHT, LIGHT_GAMMA);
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
