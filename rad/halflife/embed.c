// zhlt_embedlightmap. The game draws see-through entities without their lightmaps, so each of
// their faces can get a texture of its own with the light painted in.
#include "common/base/bitset.h"
#include "rad/halflife/halflife.h"

#include <string.h>

// A name is a prefix, "_rad", the first texinfo, and letters of a hash up to its full length. The
// texinfo has five digits, or after a long prefix three of base 62, the first of them a letter.
// SDHLT and ReSDHLT keep it in the same way, so that each of us can relight the others' BSPs.
enum { NAME_LENGTH = 15, NAME_BUCKETS = 1 << 23 };
static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

typedef struct {
    int width, base;
    int least; // the number that stands for texinfo 0
} Numbering;

static Numbering numbering_after(size_t prefix) {
    return prefix == 1 ? (Numbering){5, 10, 0} : (Numbering){3, 62, 10 * 62 * 62};
}

// Engines scroll, ripple or cut holes in a face by the start of its texture's name.
static const char *prefix_of(const Miptex *texture) {
    if (text_starts_alike(texture->name, "{scroll"))
        return "{scroll";
    if (text_starts_alike(texture->name, "scroll"))
        return "scroll";
    return texture_ripples(texture) ? "!" : texture_has_holes(texture) ? "{" : "_";
}

// The texinfo that an embedded texture stands in for; negative for any other texture.
static int original_texinfo(const Miptex *texture) {
    const size_t prefix = strlen(prefix_of(texture));
    if (strlen(texture->name) != NAME_LENGTH || !text_starts_alike(texture->name + prefix, "_rad"))
        return -1;
    const Numbering numbering = numbering_after(prefix);
    int number = 0;
    for (int i = 0; i < numbering.width; i++) {
        const char *digit = strchr(digits, texture->name[prefix + strlen("_rad") + i]);
        if (!digit || digit - digits >= numbering.base)
            return -1;
        number = number * numbering.base + (int)(digit - digits);
    }
    return number - numbering.least;
}

static void rewrite_texture_lump(Scene *scene) {
    scene->bsp.texture_lump = texture_lump_write(scene->run->arena, &scene->bsp.textures);
}

void remove_embedded_lightmaps(Scene *scene) {
    Bsp *bsp = &scene->bsp;
    int used_texinfos = 0, used_textures = 0, restored = 0;
    ARRAY_EACH(BspFace, face, &bsp->faces) {
        const int original = original_texinfo(bsp_face_texture(bsp, face));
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
        if (original_texinfo(bsp_face_texture(bsp, &user)) < 0)
            break;
    }
    for (int i = 0; i < bsp->texinfos.count; i++)
        used_textures = max_int(used_textures, bsp->texinfos.at[i].texture + 1);
    while (bsp->textures.count > used_textures &&
           original_texinfo(&bsp->textures.at[bsp->textures.count - 1]) >= 0)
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

// Engines keep textures by name, in any letter case and even from map to map. So a name follows
// from the pixels, and no two in one map are the same. `taken` has a bit for each bucket of names.
// False if there is no name left.
static bool name_texture(Arena *arena, Miptex *texture, const char *prefix, int texinfo,
                         uint64_t *taken) {
    const Numbering numbering = numbering_after(strlen(prefix));
    const int letters_at =
        snprintf(texture->name, sizeof texture->name, "%s_rad", prefix) + numbering.width;
    for (int i = 1, left = numbering.least + texinfo; i <= numbering.width;
         i++, left /= numbering.base)
        texture->name[letters_at - i] = digits[left % numbering.base];

    uint64_t hash = hash_bytes(0, texture->mips[0], (size_t)texture->width * texture->height);
    hash = hash_bytes(hash, texture->palette, 3 * 256) / 2;
    for (int attempt = 0; attempt < 26 * 26; attempt++) {
        uint64_t left = hash + attempt;
        for (int i = letters_at; i < NAME_LENGTH; i++, left /= 26)
            texture->name[i] = (char)('a' + left % 26);
        const int bucket =
            (int)(hash_bytes(0, text_lower(arena, texture->name), NAME_LENGTH) % NAME_BUCKETS);
        if (!bitset_has(taken, bucket)) {
            bitset_add(taken, bucket);
            return true;
        }
    }
    return false;
}

static void bake(void *context, int index, Worker *worker) {
    const Bakery *bakery = context;
    Baking *baking = &bakery->bakings.at[index];
    const LitFace *face = &bakery->scene->faces.at[baking->face];
    const bool in_powers = entity_int(NULL, bakery->scene->models[face->model].entity,
                                      "zhlt_embedlightmappoweroftwo", 1);
    baking->texture =
        bake_texture(worker, face, &bakery->lightmaps[baking->face], baking->resolution, in_powers);
}

// A coarser texture has a coarser lightmap, which the game shows if the render mode has one.
static void resample(Scene *scene, const Baking *baking, Lightmap *lightmap) {
    LitFace *face = &scene->faces.at[baking->face];
    const LightmapExtent old = face->extent;
    face->extent = bsp_face_extent(&scene->bsp, &scene->bsp.faces.at[baking->face]);
    const LightmapExtent coarse = face->extent;
    for (int style = 0; style < lightmap->count; style++) {
        StyleMap *map = &lightmap->maps[style];
        uint8_t *rgb = NEW_RAW(scene->run->arena, uint8_t, 3 * luxel_count(face));
        for (int i = 0; i < luxel_count(face); i++) {
            const int s = i % coarse.size[0] + coarse.first[0],
                      t = i / coarse.size[0] + coarse.first[1];
            const Vec3 light =
                light_between(map->rgb, old.size, s * baking->resolution - old.first[0],
                              t * baking->resolution - old.first[1]);
            for (int channel = 0; channel < 3; channel++)
                rgb[3 * i + channel] = (uint8_t)round(light.v[channel]);
        }
        map->rgb = rgb;
        map->directions = NULL; // the light is in the texture, where no bump can use them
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

void embed_lightmaps(Scene *scene, Lightmap *lightmaps) {
    Run *run = scene->run;
    Bakery bakery = {scene, lightmaps};
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        const int resolution = scene->models[face->model].embed_resolution;
        if (resolution && face->has_lightmap && face->texture->mips[0])
            ARRAY_PUSH(run->arena, &bakery.bakings, (Baking){i, resolution});
    }
    if (!bakery.bakings.count)
        return;
    run_pass(run, "embedded lightmaps");
    run_each(run, bakery.bakings.count, bake, &bakery);

    const int old_count = scene->textures.count;
    Miptexes textures = {0}; // the faces point into the old list, so it must not move
    for (int i = 0; i < scene->textures.count; i++)
        ARRAY_PUSH(run->arena, &textures, scene->textures.at[i]);
    const size_t before = scene->bsp.texture_lump.size;
    uint64_t *taken = NEW(run->arena, uint64_t, bitset_words(NAME_BUCKETS));
    for (int i = 0; i < bakery.bakings.count; i++) {
        Baking *baking = &bakery.bakings.at[i];
        const Miptex *old = scene->faces.at[baking->face].texture;
        if (!name_texture(run->arena, &baking->texture, prefix_of(old),
                          scene->bsp.faces.at[baking->face].texinfo, taken)) {
            scene_notice_once(scene, text_print(run->arena,
                                                "some faces of %s keep their texture, as the names "
                                                "for baked ones have run out; shift it on some",
                                                old->name));
            continue;
        }
        attach(scene, baking, &lightmaps[baking->face]);
        ARRAY_PUSH(run->arena, &textures, baking->texture);
    }
    scene->textures = textures;
    rewrite_texture_lump(scene);
    log_info(run->log, "%d lightmaps embedded, in %d KB of textures", textures.count - old_count,
             (int)((scene->bsp.texture_lump.size - before) / 1024));
}
