#include "rad/preview_paint.h"

#include "rad/colour.h"

// How a game's engine shows a map, at a brightness that players commonly set.
typedef struct {
    double white; // the light at which a texture has its own colour
    double gamma;
    int first_glowing;    // palette indices from here up need no light
    bool sky_has_layers;  // or else it is a skybox, which the BSP does not hold
    bool has_rendermodes; // or else an "alpha" key
    bool lights_liquids;
} Display;

static const Display displays[GAME_COUNT] = {
    [GAME_HALFLIFE] = {160, 0.76, 256, .has_rendermodes = true},
    [GAME_QUAKE] = {128, 0.72, 224, .sky_has_layers = true, .lights_liquids = true},
};

enum { FIRST_SWITCHED_STYLE = 32, STARTS_OFF = 1 };
enum { RENDER_NORMAL, RENDER_COLOUR, RENDER_TEXTURE, RENDER_GLOW, RENDER_SOLID, RENDER_ADDITIVE };

typedef struct {
    Colour colour;
    float glow; // how much of it shines whatever the light
} Texel;

typedef struct {
    uint8_t (*texels)[5]; // red, green and blue times opacity; opacity; glow
    int width, height;
} TextureLevel;

// Each level is half the size of the one before. A zeroed texture has none.
typedef ARRAY(TextureLevel) Texture;

typedef enum { SURFACE_LIT, SURFACE_UNLIT, SURFACE_PLAIN, SURFACE_SKY } SurfaceKind;

// What the shader needs of one polygon. The polygon's own colour has its opacity.
typedef struct {
    SurfaceKind kind;
    const BspFace *face;
    const Texture *texture; // null if its pixels are lacking
    LightmapExtent extent;
    Vec3 origin;
} Material;

typedef struct {
    const Bsp *bsp;
    const Display *display;
    Vec3 eye;
    Bytes light;
    int channels, offset_scale; // of `light`
    bool style_is_off[256];
    float brightness[MAX_FACE_STYLES * 255 + 1]; // by the sum of a luxel's styles
    Material *materials;
} Painter;

enum { CHANNELS = 5 };

static TextureLevel level_new(Arena *arena, int width, int height) {
    return (TextureLevel){arena_alloc_raw(arena, (size_t)width * height, CHANNELS), width, height};
}

static TextureLevel halved(Arena *arena, TextureLevel large) {
    const TextureLevel small = level_new(arena, large.width / 2, large.height / 2);
    for (int y = 0; y < small.height; y++)
        for (int x = 0; x < small.width; x++)
            for (int c = 0; c < CHANNELS; c++) {
                int sum = 2;
                for (int k = 0; k < 4; k++)
                    sum += large.texels[(2 * y + k / 2) * large.width + 2 * x + k % 2][c];
                small.texels[y * small.width + x][c] = (uint8_t)(sum / 4);
            }
    return small;
}

// `palette` gives each index its texel. The miptex must have pixels.
static Texture texture_of_miptex(Arena *arena, const Miptex *miptex, const Texel palette[256]) {
    TextureLevel level = level_new(arena, miptex->width, miptex->height);
    for (int i = 0; i < level.width * level.height; i++) {
        const Texel texel = palette[miptex->mips[0][i]];
        const Colour colour = colour_dimmed(texel.colour, texel.colour.a);
        const float parts[CHANNELS] = {colour.r, colour.g, colour.b, colour.a, texel.glow};
        for (int c = 0; c < CHANNELS; c++)
            level.texels[i][c] = (uint8_t)floorf(parts[c] * 255 + 0.5f);
    }
    Texture texture = {0};
    ARRAY_PUSH(arena, &texture, level);
    while (level.width % 2 == 0 && level.height % 2 == 0) {
        level = halved(arena, level);
        ARRAY_PUSH(arena, &texture, level);
    }
    return texture;
}

// The two texels on either side of a coordinate, and how far it is towards the second.
static float neighbours(double coordinate, int size, int pair[2]) {
    coordinate = clamp_double(coordinate - 0.5, -1e9, 1e9);
    const int whole = (int)floor(coordinate);
    pair[0] = (whole % size + size) % size;
    pair[1] = pair[0] + 1 < size ? pair[0] + 1 : 0;
    return (float)(coordinate - whole);
}

// The texture repeats. `spacing` is how many texels lie between one sample and the next.
static Texel texture_sample(const Texture *texture, double s, double t, double spacing) {
    int index = 0;
    for (; spacing > 2 && index + 1 < texture->count; index++) {
        s /= 2;
        t /= 2;
        spacing /= 2;
    }
    const TextureLevel level = texture->at[index];
    int x[2], y[2];
    const float across = neighbours(s, level.width, x), down = neighbours(t, level.height, y);
    float sum[CHANNELS] = {0};
    for (int k = 0; k < 4; k++) {
        const float weight = (k % 2 ? across : 1 - across) * (k / 2 ? down : 1 - down) / 255;
        const uint8_t *texel = level.texels[y[k / 2] * level.width + x[k % 2]];
        for (int c = 0; c < CHANNELS; c++)
            sum[c] += weight * (float)texel[c];
    }
    const Colour colour = {sum[0], sum[1], sum[2], sum[3]};
    return (Texel){colour_dimmed(colour, sum[3] > 0 ? 1 / sum[3] : 0), sum[4]};
}

// Quake's sky is two squares side by side: clouds with gaps at index 0, and what lies behind.
static Miptex flattened_sky(Arena *arena, const Miptex *sky) {
    Miptex flat = *sky;
    flat.width /= 2;
    uint8_t *pixels = NEW(arena, uint8_t, flat.width * flat.height);
    for (int i = 0; i < flat.width * flat.height; i++) {
        const uint8_t *cloud = &sky->mips[0][i / flat.width * sky->width + i % flat.width];
        pixels[i] = *cloud ? *cloud : cloud[flat.width];
    }
    flat.mips[0] = pixels;
    return flat;
}

static Texture load_texture(Arena *arena, const Display *display, Miptex miptex) {
    uint8_t colours[256][3];
    miptex_colours(&miptex, colours);
    Texel palette[256];
    for (int i = 0; i < 256; i++) {
        float parts[3];
        for (int c = 0; c < 3; c++)
            parts[c] = (float)pow_portable(colours[i][c] / 255.0, display->gamma);
        palette[i] = (Texel){{parts[0], parts[1], parts[2], 1}, i >= display->first_glowing};
    }
    if (texture_has_holes(&miptex))
        palette[CLEAR_TEXEL] = (Texel){.glow = 0};
    if (game_texture_is_sky(miptex.name) && miptex.width > 1)
        miptex = flattened_sky(arena, &miptex);
    return texture_of_miptex(arena, &miptex, palette);
}

static Colour sky_colour(const Painter *painter, const Material *material, Vec3 point) {
    const Vec3 way = vec3_unit(vec3_sub(point, painter->eye));
    if (!painter->display->sky_has_layers || !material->texture)
        return colour_mix(colour_of_hex(0xc4d6e8), colour_of_hex(0x4a7fc4),
                          (float)sqrt(max_double(way.z, 0)));
    // The engine's flattened dome, and its radius in texels.
    const Vec3 dome = vec3_scale(vec3_unit(vec3(way.x, way.y, 3 * way.z)), 378);
    return texture_sample(material->texture, dome.x, dome.y, 0).colour;
}

// Adds a weight of one luxel, with all its styles that are on when the map starts.
static void add_luxel(const Painter *painter, const Material *material, int x, int y, float weight,
                      float sum[3]) {
    const int *size = material->extent.size;
    const BspFace *face = material->face;
    int bytes[3] = {0};
    for (int i = 0; i < MAX_FACE_STYLES && face->styles[i] != NO_STYLE; i++) {
        const int64_t at = (int64_t)face->light_offset * painter->offset_scale +
                           (((int64_t)i * size[1] + y) * size[0] + x) * painter->channels;
        if (!painter->style_is_off[face->styles[i]] &&
            at + painter->channels <= (int64_t)painter->light.size)
            for (int c = 0; c < 3; c++)
                bytes[c] += painter->light.data[at + c % painter->channels];
    }
    for (int c = 0; c < 3; c++)
        sum[c] += weight * painter->brightness[bytes[c]];
}

static Colour light_at(const Painter *painter, const Material *material, const double texel[2]) {
    float sum[3] = {0}, part[2];
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const int last = max_int(material->extent.size[axis] - 1, 0);
        const double at =
            clamp_double(texel[axis] / LUXEL_SIZE - material->extent.first[axis], 0, last);
        low[axis] = (int)at;
        high[axis] = min_int(low[axis] + 1, last);
        part[axis] = (float)(at - low[axis]);
    }
    for (int k = 0; k < 4 && material->face->light_offset >= 0; k++)
        add_luxel(painter, material, k % 2 ? high[0] : low[0], k / 2 ? high[1] : low[1],
                  (k % 2 ? part[0] : 1 - part[0]) * (k / 2 ? part[1] : 1 - part[1]), sum);
    return (Colour){sum[0], sum[1], sum[2], 1};
}

static Colour shade(const void *context, const Polygon *polygon, Vec3 point, double spacing) {
    const Painter *painter = context;
    const Material *material = &painter->materials[polygon->tag];
    if (material->kind == SURFACE_SKY)
        return sky_colour(painter, material, point);
    if (material->kind == SURFACE_PLAIN)
        return polygon->colour;

    double at[2], density = 0;
    for (int i = 0; i < 2; i++) {
        const float *axis = painter->bsp->texinfos.at[material->face->texinfo].axes[i];
        const Vec3 along = vec3(axis[0], axis[1], axis[2]);
        at[i] = vec3_dot(vec3_sub(point, material->origin), along) + axis[3];
        density = max_double(density, vec3_dot(along, along));
    }
    const Texel texel =
        material->texture ? texture_sample(material->texture, at[0], at[1], spacing * sqrt(density))
                          : (Texel){colour_of_hex(0x999999)};
    Colour light = colour_of_hex(0xffffff);
    if (material->kind == SURFACE_LIT)
        light = colour_mix(light_at(painter, material, at), light, texel.glow);
    return (Colour){texel.colour.r * light.r, texel.colour.g * light.g, texel.colour.b * light.b,
                    texel.colour.a * polygon->colour.a};
}

static void apply_entity(const Display *display, const Entity *entity, Polygon *polygon,
                         Material *material) {
    if (!display->has_rendermodes) {
        const double alpha = entity_number(NULL, entity, "alpha", 0);
        if (alpha > 0 && alpha < 1) {
            polygon->blend = BLEND_ALPHA;
            polygon->colour.a = (float)alpha;
        }
        return;
    }
    const int mode = entity_int(NULL, entity, "rendermode", RENDER_NORMAL);
    const double amount = clamp_double(entity_number(NULL, entity, "renderamt", 0) / 255, 0, 1);
    if (mode == RENDER_NORMAL || (mode == RENDER_SOLID && amount > 0))
        return;
    const Vec3f tint = vec3f_scale(
        vec3_narrow(entity_vec3(NULL, entity, "rendercolor", vec3(0, 0, 0))), 1 / 255.0f);
    polygon->colour = (Colour){tint.x, tint.y, tint.z, (float)amount};
    polygon->blend = mode == RENDER_ADDITIVE ? BLEND_ADDITIVE : BLEND_ALPHA;
    material->kind = mode == RENDER_COLOUR ? SURFACE_PLAIN : SURFACE_UNLIT;
}

static SurfaceKind surface_kind(const Bsp *bsp, const BspFace *face) {
    const char *name = bsp_face_texture(bsp, face)->name;
    if (game_texture_is_sky(name))
        return SURFACE_SKY;
    const Display *display = &displays[game_of_format(bsp->format)->id];
    const bool is_unlit_liquid = game_texture_is_liquid(game_of_format(bsp->format), name) &&
                                 (!display->lights_liquids || face->light_offset < 0);
    const bool is_special = bsp->texinfos.at[face->texinfo].flags & TEX_SPECIAL;
    return !bsp->lighting.size || is_special || is_unlit_liquid ? SURFACE_UNLIT : SURFACE_LIT;
}

static void set_up_light(Painter *painter, const Entities *entities, Bytes lit) {
    painter->light = lit.size ? lit : painter->bsp->lighting;
    painter->channels = lit.size ? 3 : painter->bsp->format->light_channels;
    painter->offset_scale = lit.size ? 3 : 1;
    for (int i = 0; i < COUNT_OF(painter->brightness); i++)
        painter->brightness[i] =
            (float)pow_portable(min_int(i, 255) / painter->display->white, painter->display->gamma);
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const int style = entity_int(NULL, entity, "style", 0);
        if (text_starts(entity_class(entity), "light") && style >= FIRST_SWITCHED_STYLE &&
            style < NO_STYLE)
            painter->style_is_off[style] = entity_int(NULL, entity, "spawnflags", 0) & STARTS_OFF;
    }
}

void preview_paint(Arena *arena, Worker *worker, Log *log, Image image, const Camera *camera,
                   const Bsp *bsp, const Entities *entities, const Miptexes *textures, Bytes lit) {
    const Scenery scenery = scenery_of_bsp(arena, log, bsp, entities);
    Painter painter = {bsp, &displays[game_of_format(bsp->format)->id], camera->eye,
                       .materials = NEW(arena, Material, scenery.faces.count)};
    set_up_light(&painter, entities, lit);

    Texture *loaded = NEW(arena, Texture, textures->count);
    for (int i = 0; i < scenery.faces.count; i++) {
        const SceneryFace placed = scenery.faces.at[i];
        const BspFace *face = &bsp->faces.at[placed.face];
        Material *material = &painter.materials[i];
        *material = (Material){surface_kind(bsp, face), face, NULL, bsp_face_extent(bsp, face),
                               placed.origin};
        const int index = bsp->texinfos.at[face->texinfo].texture;
        if (index >= 0 && index < textures->count && textures->at[index].mips[0]) {
            if (!loaded[index].count)
                loaded[index] = load_texture(arena, painter.display, textures->at[index]);
            material->texture = &loaded[index];
        }
        Polygon *polygon = &scenery.polygons.at[i];
        polygon->colour.a = 1;
        if (texture_has_holes(bsp_face_texture(bsp, face)))
            polygon->blend = BLEND_ALPHA_TEST;
        if (placed.entity >= 0)
            apply_entity(painter.display, &entities->at[placed.entity], polygon, material);
    }
    render(worker, image, camera, scenery.polygons, (RenderStyle){2, 0, shade, &painter});
}
