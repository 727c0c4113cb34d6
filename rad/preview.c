// Draws a BSP as its game does: textures times lightmaps, sky, liquids and see-through entities.
#include "rad/preview.h"

#include "common/sys/file.h"
#include "rad/colour.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, LARGEST_SIDE = 8192 };
static const double FIELD_OF_VIEW = 100; // the games' 90 degrees, widened for a wide picture

static const char *set_camera(void *options, const char *const *words, int count) {
    PreviewOptions *preview = options;
    double *const fields[] = {&preview->eye.x, &preview->eye.y, &preview->eye.z, &preview->yaw,
                              &preview->pitch};
    for (int i = 0; i < COUNT_OF(fields); i++)
        if (i >= count || !parse_number(words[i], fields[i]) || fabs(*fields[i]) > 1e6)
            return "needs five numbers: the eye's x, y and z, a yaw and a pitch";
    preview->has_camera = true;
    return NULL;
}

static const char *set_size(void *options, const char *const *words, int count) {
    PreviewOptions *preview = options;
    int *const fields[] = {&preview->width, &preview->height};
    for (int i = 0; i < COUNT_OF(fields); i++) {
        double side = 0;
        if (i >= count || !parse_number(words[i], &side) || side < 1 || side > LARGEST_SIDE)
            return "needs a width and a height from 1 to 8192";
        *fields[i] = (int)side;
    }
    return NULL;
}

static const Option preview_flags[] = {
    {"preview", "FILE.png", OPTION_TEXT, offsetof(PreviewOptions, path),
     "draw the lit, textured map"},
    {"camera", "X Y Z YAW PITCH", OPTION_CUSTOM, 0,
     "the preview's eye; a positive pitch looks up (the player's start)", .apply = set_camera},
    {"previewsize", "WIDTH HEIGHT", OPTION_CUSTOM, 0, "in pixels (1280 720)", .apply = set_size},
    {"previewlight", "best|ordinary|directions|grid", OPTION_CHOICE, offsetof(PreviewOptions, view),
     "the light of the newest engines, or of all; its directions; or that on models (best)"},
    {"previewonly", "", OPTION_BOOL, offsetof(PreviewOptions, only),
     "draw the BSP with the light that it has, and change nothing", 1},
    {NULL},
};

const OptionSection preview_options = {"Pictures", FOR_ALL_GAMES, preview_flags};

void preview_check(Run *run, const PreviewOptions *options) {
    if (!options->path && (options->only || options->has_camera || options->width))
        log_error(
            run->log, NOWHERE,
            "-camera, -previewsize and -previewonly are for a picture; add -preview FILE.png");
    if (!options->path && options->view)
        log_error(run->log, NOWHERE, "-previewlight is for a picture; add -preview FILE.png");
    if (options->path && text_ends_alike(options->path, ".bsp"))
        log_error(run->log, NOWHERE, "-preview would overwrite %s; give it a .png file's name",
                  options->path);
}

// How a game's engine shows a map, at a brightness that players commonly set.
typedef struct {
    double white; // the light at which a texture has its own colour
    double gamma;
    int first_glowing;    // palette indices from here up need no light
    bool sky_has_layers;  // or else it is a skybox, which the BSP does not hold
    bool has_rendermodes; // or else an "alpha" key
    bool lights_liquids;
} DisplayRules;

static DisplayRules display_of(const Game *game) {
    switch (game->dialect) {
    case DIALECT_HALFLIFE:
        return (DisplayRules){160, 0.76, 256, .has_rendermodes = true};
    case DIALECT_QUAKE:
        break;
    }
    return (DisplayRules){128, 0.72, 224, .sky_has_layers = true, .lights_liquids = true};
}

enum { TEXEL_CHANNELS = 5 };
enum { FIRST_SWITCHED_STYLE = 32, STARTS_OFF = 1 };
enum { RENDER_NORMAL, RENDER_COLOUR, RENDER_TEXTURE, RENDER_GLOW, RENDER_SOLID, RENDER_ADDITIVE };

typedef struct {
    Colour colour;
    float glow; // how much of it shines whatever the light
} PreviewTexel;

typedef struct {
    uint8_t (*texels)[TEXEL_CHANNELS]; // red, green and blue times opacity; opacity; glow
    int width, height;
} MipLevel;

// Each level is half the size of the one before. A zeroed texture has none.
typedef ARRAY(MipLevel) MipChain;

typedef enum { SHADING_LIT, SHADING_UNLIT, SHADING_PLAIN, SHADING_SKY } FaceShading;

// What the shader needs of one polygon. The polygon's own colour has its opacity.
typedef struct {
    FaceShading shading;
    const BspFace *face;
    const MipChain *texture; // null if its pixels are lacking
    const LightmapLayout *layout;
    Vec3 origin;
} PreviewFace;

typedef struct {
    const Bsp *bsp;
    const Game *game;
    const DisplayRules *display;
    Vec3 eye;
    StoredLight light;
    float brightness[256]; // by the sum of a luxel's styles
    PreviewFace *faces;
} PreviewScene;

static MipLevel level_new(Arena *arena, int width, int height) {
    return (MipLevel){arena_alloc_raw(arena, (size_t)width * height, TEXEL_CHANNELS), width,
                      height};
}

static MipLevel halved(Arena *arena, MipLevel large) {
    const MipLevel small = level_new(arena, large.width / 2, large.height / 2);
    for (int y = 0; y < small.height; y++)
        for (int x = 0; x < small.width; x++)
            for (int c = 0; c < TEXEL_CHANNELS; c++) {
                int sum = 2;
                for (int k = 0; k < 4; k++)
                    sum += large.texels[(2 * y + k / 2) * large.width + 2 * x + k % 2][c];
                small.texels[y * small.width + x][c] = (uint8_t)(sum / 4);
            }
    return small;
}

// `palette` gives each index its texel. The miptex must have pixels.
static MipChain mip_chain_of(Arena *arena, const Miptex *miptex, const PreviewTexel palette[256]) {
    MipLevel level = level_new(arena, miptex->width, miptex->height);
    for (int i = 0; i < level.width * level.height; i++) {
        const PreviewTexel texel = palette[miptex->mips[0][i]];
        const Colour colour = colour_dimmed(texel.colour, texel.colour.a);
        const float parts[TEXEL_CHANNELS] = {colour.r, colour.g, colour.b, colour.a, texel.glow};
        for (int c = 0; c < TEXEL_CHANNELS; c++)
            level.texels[i][c] = (uint8_t)floorf(parts[c] * 255 + 0.5f);
    }
    MipChain texture = {0};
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
static PreviewTexel texture_sample(const MipChain *texture, double s, double t, double spacing) {
    int index = 0;
    for (; spacing > 2 && index + 1 < texture->count; index++) {
        s /= 2;
        t /= 2;
        spacing /= 2;
    }
    const MipLevel level = texture->at[index];
    int x[2], y[2];
    const float across = neighbours(s, level.width, x), down = neighbours(t, level.height, y);
    float sum[TEXEL_CHANNELS] = {0};
    for (int k = 0; k < 4; k++) {
        const float weight = (k % 2 ? across : 1 - across) * (k / 2 ? down : 1 - down) / 255;
        const uint8_t *texel = level.texels[y[k / 2] * level.width + x[k % 2]];
        for (int c = 0; c < TEXEL_CHANNELS; c++)
            sum[c] += weight * (float)texel[c];
    }
    const Colour colour = {sum[0], sum[1], sum[2], sum[3]};
    return (PreviewTexel){colour_dimmed(colour, sum[3] > 0 ? 1 / sum[3] : 0), sum[4]};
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

static MipChain load_texture(Arena *arena, const DisplayRules *display, Miptex miptex) {
    uint8_t colours[256][3];
    miptex_colours(&miptex, colours);
    PreviewTexel palette[256];
    for (int i = 0; i < 256; i++) {
        float parts[3];
        for (int c = 0; c < 3; c++)
            parts[c] = (float)pow_portable(colours[i][c] / 255.0, display->gamma);
        palette[i] = (PreviewTexel){{parts[0], parts[1], parts[2], 1}, i >= display->first_glowing};
    }
    if (texture_has_holes(&miptex))
        palette[CLEAR_TEXEL] = (PreviewTexel){.glow = 0};
    if (game_texture_is_sky(miptex.name) && miptex.width > 1)
        miptex = flattened_sky(arena, &miptex);
    return mip_chain_of(arena, &miptex, palette);
}

static Colour sky_colour(const PreviewScene *scene, const PreviewFace *drawn, Vec3 point) {
    const Vec3 way = vec3_unit(vec3_sub(point, scene->eye));
    if (!scene->display->sky_has_layers || !drawn->texture)
        return colour_mix(colour_of_hex(0xc4d6e8), colour_of_hex(0x4a7fc4),
                          (float)sqrt(max_double(way.z, 0)));
    // The engine's flattened dome, and its radius in texels.
    const Vec3 dome = vec3_scale(vec3_unit(vec3(way.x, way.y, 3 * way.z)), 378);
    return texture_sample(drawn->texture, dome.x, dome.y, 0).colour;
}

// How far an engine brightens a texture for some light. Only HDR light goes on past a byte.
static Vec3f brightness_of(const PreviewScene *scene, Vec3f light) {
    if (scene->light.view == VIEW_DIRECTIONS)
        return vec3f_scale(light, 1 / 255.0f);
    for (int c = 0; c < 3; c++)
        light.v[c] =
            scene->light.width == 4 && light.v[c] > 255
                ? (float)pow_portable(light.v[c] / scene->display->white, scene->display->gamma)
                : scene->brightness[(int)clamp_float(light.v[c], 0, 255)];
    return light;
}

static Vec3f lightmap_at(const PreviewScene *scene, const PreviewFace *drawn, Vec3 point) {
    const LightmapLayout *layout = drawn->layout;
    float part[2];
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const float *row = layout->texinfo.axes[axis];
        const double texel =
            vec3_dot(vec3_sub(point, drawn->origin), vec3(row[0], row[1], row[2])) + row[3];
        const int last = max_int(layout->extent.size[axis] - 1, 0);
        const double at = clamp_double(texel / LUXEL_SIZE - layout->extent.first[axis], 0, last);
        low[axis] = (int)at;
        high[axis] = min_int(low[axis] + 1, last);
        part[axis] = (float)(at - low[axis]);
    }
    Vec3f sum = grey(0);
    for (int k = 0; k < 4; k++) {
        const Vec3f luxel =
            stored_luxel(&scene->light, layout, k % 2 ? high[0] : low[0], k / 2 ? high[1] : low[1]);
        sum = vec3f_step(sum, brightness_of(scene, luxel),
                         (k % 2 ? part[0] : 1 - part[0]) * (k / 2 ? part[1] : 1 - part[1]));
    }
    return sum;
}

// The grid is shown on the walls, as the light of a model that stands before each.
static Colour light_at(const PreviewScene *scene, const PreviewFace *drawn, Vec3 point) {
    enum { MODEL_REACH = 24 };
    Vec3f light;
    if (scene->light.grid) {
        const Vec3 model =
            vec3_step(point, bsp_face_plane(scene->bsp, drawn->face).normal, MODEL_REACH);
        light = brightness_of(scene, stored_grid_light(&scene->light, model));
    } else {
        light = lightmap_at(scene, drawn, point);
    }
    return (Colour){light.x, light.y, light.z, 1};
}

static Colour shade(const void *context, const Polygon *polygon, Vec3 point, double spacing) {
    const PreviewScene *scene = context;
    const PreviewFace *drawn = &scene->faces[polygon->tag];
    if (drawn->shading == SHADING_SKY)
        return sky_colour(scene, drawn, point);
    if (drawn->shading == SHADING_PLAIN)
        return polygon->colour;
    if (drawn->shading == SHADING_LIT && scene->light.view == VIEW_DIRECTIONS)
        return light_at(scene, drawn, point);

    double at[2], density = 0;
    for (int i = 0; i < 2; i++) {
        const float *axis = scene->bsp->texinfos.at[drawn->face->texinfo].axes[i];
        const Vec3 along = vec3(axis[0], axis[1], axis[2]);
        at[i] = vec3_dot(vec3_sub(point, drawn->origin), along) + axis[3];
        density = max_double(density, vec3_dot(along, along));
    }
    const PreviewTexel texel =
        drawn->texture ? texture_sample(drawn->texture, at[0], at[1], spacing * sqrt(density))
                       : (PreviewTexel){colour_of_hex(0x999999)};
    Colour light = colour_of_hex(0xffffff);
    if (drawn->shading == SHADING_LIT)
        light = colour_mix(light_at(scene, drawn, point), light, texel.glow);
    return (Colour){texel.colour.r * light.r, texel.colour.g * light.g, texel.colour.b * light.b,
                    texel.colour.a * polygon->colour.a};
}

static void apply_entity(const DisplayRules *display, const Entity *entity, Polygon *polygon,
                         PreviewFace *drawn) {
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
    drawn->shading = mode == RENDER_COLOUR ? SHADING_PLAIN : SHADING_UNLIT;
}

static FaceShading face_shading(const PreviewScene *scene, const BspFace *face) {
    const Bsp *bsp = scene->bsp;
    const char *name = bsp_face_texture(bsp, face)->name;
    if (game_texture_is_sky(name))
        return SHADING_SKY;
    const bool is_unlit_liquid = game_texture_is_liquid(scene->game, name) &&
                                 (!scene->display->lights_liquids || face->light_offset < 0);
    const bool is_special = bsp->texinfos.at[face->texinfo].flags & TEX_SPECIAL;
    const bool has_light = scene->light.luxels.size || scene->light.grid;
    return !has_light || is_special || is_unlit_liquid ? SHADING_UNLIT : SHADING_LIT;
}

static void set_up_light(PreviewScene *scene, const Entities *entities) {
    for (int i = 0; i < COUNT_OF(scene->brightness); i++)
        scene->brightness[i] =
            (float)pow_portable(i / scene->display->white, scene->display->gamma);
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const int style = entity_int(NULL, entity, "style", 0);
        if (text_starts(entity_class(entity), "light") && style >= FIRST_SWITCHED_STYLE &&
            style < NO_STYLE)
            scene->light.style_is_off[style] =
                entity_int(NULL, entity, "spawnflags", 0) & STARTS_OFF;
    }
}

void preview_draw(Arena *arena, Worker *worker, Log *log, Image image, const Camera *camera,
                  const Game *game, const Bsp *bsp, const Entities *entities,
                  const Miptexes *textures, StoredLight light) {
    const Scenery scenery = scenery_of_bsp(arena, log, bsp, entities);
    const DisplayRules display = display_of(game);
    PreviewScene scene = {bsp,      game,
                          &display, camera->eye,
                          light,    .faces = NEW(arena, PreviewFace, scenery.faces.count)};
    set_up_light(&scene, entities);

    MipChain *loaded = NEW(arena, MipChain, textures->count);
    for (int i = 0; i < scenery.faces.count; i++) {
        const SceneryFace placed = scenery.faces.at[i];
        const BspFace *face = &bsp->faces.at[placed.face];
        PreviewFace *drawn = &scene.faces[i];
        *drawn = (PreviewFace){face_shading(&scene, face), face, NULL, &light.layouts[placed.face],
                               placed.origin};
        const int index = bsp->texinfos.at[face->texinfo].texture;
        if (index >= 0 && index < textures->count && textures->at[index].mips[0]) {
            if (!loaded[index].count)
                loaded[index] = load_texture(arena, scene.display, textures->at[index]);
            drawn->texture = &loaded[index];
        }
        Polygon *polygon = &scenery.polygons.at[i];
        polygon->colour.a = 1;
        if (texture_has_holes(bsp_face_texture(bsp, face)))
            polygon->blend = BLEND_ALPHA_TEST;
        if (placed.entity >= 0)
            apply_entity(scene.display, &entities->at[placed.entity], polygon, drawn);
    }
    render(worker, image, camera, scenery.polygons, (RenderStyle){2, 0, shade, &scene});
}

// The player's start, or failing that whatever best marks a place inside the map.
static const Entity *find_start(const Entities *entities) {
    static const char *const classes[] = {"info_player_start", "info_player_", "player_", ""};
    for (int rank = 0; rank < COUNT_OF(classes); rank++)
        for (int i = 0; i < entities->count; i++) {
            const Entity *entity = &entities->at[i];
            if (text_starts(entity_class(entity), classes[rank]) && entity_has(entity, "origin") &&
                entity_model(entity) < 0)
                return entity;
        }
    return NULL;
}

static Camera place_camera(Run *run, PreviewOptions view, const Bsp *bsp, const Entities *entities,
                           Image image) {
    const Entity *start = find_start(entities);
    if (!view.has_camera && start) {
        view.eye = entity_origin(start);
        view.eye.z += run->game->eye_height;
        view.yaw = entity_number(NULL, start, "angle",
                                 entity_vec3(NULL, start, "angles", vec3(0, 0, 0)).y);
    }
    if (contents_are_opaque(bsp_contents_at(bsp, 0, 0, view.eye)))
        log_notice(run->log, NOWHERE,
                   "the preview's eye at " VEC3_FORMAT " is in a wall or outside the map; -camera "
                   "moves it",
                   VEC3_PARTS(view.eye));
    log_info(run->log, "%s is seen from -camera %.6g %.6g %.6g %.6g %.6g", view.path,
             VEC3_PARTS(view.eye), view.yaw, view.pitch);
    return camera_perspective(view.eye, view.yaw, view.pitch, FIELD_OF_VIEW, image);
}

void preview_write(Run *run, const PreviewOptions *options, const char *bsp_path,
                   const Miptexes *textures) {
    if (!options->path)
        return;
    run_pass(run, "preview");
    Arena *arena = run->arena;
    const Bsp bsp = bsp_load(arena, run->log, bsp_path);
    const Entities entities = entities_read(arena, run->log, bsp_path, bsp.entities);
    const StoredLight light = stored_light_read(arena, &bsp, bsp_path, (LightView)options->view);
    if ((light.view == VIEW_DIRECTIONS && !light.luxels.size) ||
        (light.view == VIEW_GRID && !light.grid))
        log_fatal(run->log, place_in(bsp_path, 0), "the map has no %s",
                  light.view == VIEW_GRID ? "light grid to draw; light it with -lightgrid"
                                          : "light directions to draw; light it with -lux");
    const Image image =
        image_new(arena, options->width ? options->width : DEFAULT_WIDTH,
                  options->height ? options->height : DEFAULT_HEIGHT, colour_of_hex(0));
    const Camera camera = place_camera(run, *options, &bsp, &entities, image);
    preview_draw(arena, run->worker, run->log, image, &camera, run->game, &bsp, &entities, textures,
                 light);
    png_save(run->log, options->path, image);
}
