// Loads the scene, and finds its textures' pixels.
#include "rad/scene.h"

#include "common/sys/file.h"
#include "common/texture/texture.h"

static void find_models(Scene *scene) {
    Run *run = scene->run;
    const int count = scene->bsp.models.count;
    scene->models = NEW(run->arena, LitModel, count);
    if (scene->entities.count)
        scene->models[0].entity = &scene->entities.at[0];
    for (int i = 1; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        const int model = entity_model(entity);
        if (model > 0 && model < count && !scene->models[model].entity)
            scene->models[model] =
                (LitModel){entity, entity_vec3(run->log, entity, "origin", vec3(0, 0, 0))};
    }
    Entity *keyless = NEW(run->arena, Entity, 1);
    keyless->place = place_in(scene->path, 0);
    for (int model = 0; model < count; model++)
        if (!scene->models[model].entity)
            scene->models[model].entity = keyless;
}

Scene *scene_load(Run *run, const RadOptions *options) {
    Scene *scene = NEW(run->arena, Scene, 1);
    scene->run = run;
    scene->options = *options;
    scene->path = run_input(run, ".bsp");
    const CompiledMap map = run_load_map(run, scene->path);
    scene->bsp = map.bsp;
    scene->has_side_file = map.has_side_file;
    scene->side = map.side;
    scene->entities = map.entities;

    const Bsp *bsp = &scene->bsp;
    for (int i = 0; i < bsp->textures.count; i++)
        ARRAY_PUSH(run->arena, &scene->textures, bsp->textures.at[i]);
    find_models(scene);
    occluders_add_caster(run->arena, &scene->occluders, caster_opaque()); // OPAQUE_CASTER
    return scene;
}

Box scene_model_bounds(const Scene *scene, int model) {
    const BspModel *stored = &scene->bsp.models.at[model];
    const Box box = {vec3_widen(stored->mins), vec3_widen(stored->maxs)};
    return box_moved(box, scene->models[model].offset);
}

// This run's flags count more than the folders that csg was given.
static void complete_textures(Scene *scene) {
    Arena *arena = scene->run->arena;
    TextureSearch search = {arena, scene->run->log, path_folder(arena, scene->path)};
    strings_append(arena, &search.folders, scene->options.base_folders);
    strings_append(arena, &search.folders, scene->side.folders);
    strings_append(arena, &search.folders, scene->options.wad_folders);
    Strings wads = {0};
    strings_append(arena, &wads, scene->side.wads);
    strings_append(arena, &wads, text_split(arena, entity_value(scene_world(scene), "wad"), ";"));
    textures_complete(&search, scene->textures, scene->bsp.format->has_palettes, wads);
}

Strings scene_load_pixels(Scene *scene) {
    if (!scene->has_pixels)
        complete_textures(scene);
    scene->has_pixels = true;
    Strings missing = {0};
    for (int i = 0; i < scene->textures.count; i++)
        if (miptex_lacks_pixels(&scene->textures.at[i]))
            ARRAY_PUSH(scene->run->arena, &missing, scene->textures.at[i].name);
    return missing;
}

void scene_lacks(const Scene *scene, const char *text) {
    const Place place = place_in(scene->path, 0);
    if (scene->options.allow_dark)
        log_warning(scene->run->log, place, "%s", text);
    else
        log_error(scene->run->log, place, "%s, or give -allowdark to light it as it is", text);
}

void scene_notice_once(Scene *scene, const char *text) {
    for (int i = 0; i < scene->notices.count; i++)
        if (text_equal(scene->notices.at[i], text))
            return;
    ARRAY_PUSH(scene->run->arena, &scene->notices, text);
    log_notice(scene->run->log, place_in(scene->path, 0), "%s", text);
}

int texture_sum(const Miptex *texture, const double *values, Vec3 *sum) {
    const int texels = texture->mips[0] ? texture->width * texture->height : 0;
    int uses[256] = {0};
    for (int i = 0; i < texels; i++)
        uses[texture->mips[0][i]]++;
    const int holes = texture_has_holes(texture) ? uses[CLEAR_TEXEL] : 0;
    uses[CLEAR_TEXEL] -= holes;
    uint8_t colours[256][3];
    miptex_colours(texture, colours);
    *sum = vec3(0, 0, 0);
    for (int i = 0; i < 256; i++)
        for (int c = 0; c < 3; c++)
            sum->v[c] += uses[i] * (values ? values[colours[i][c]] : colours[i][c]);
    return texels - holes;
}
