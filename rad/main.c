// rad: lights a BSP.
#include "common/game/limits.h"
#include "rad/model.h"
#include "rad/preview.h"

static const Option rad_flags[] = {
    {"waddir|wadpath", "FOLDER", OPTION_LIST, offsetof(RadSettings, wad_folders),
     "also seek WADs here; may be repeated"},
    {"everyray", "", OPTION_BOOL, offsetof(RadSettings, every_ray),
     "take no short cuts: far slower, for checking a result", 1},
    {"allowdark", "", OPTION_BOOL, offsetof(RadSettings, allow_dark),
     "relight a lone BSP even though lights seem to be missing", 1},
    {0},
};

static const OptionSection rad_options = {"Both games", FOR_ALL_GAMES, rad_flags};
static const OptionSection *const sections[] = {
    &rad_options, &preview_options, &halflife_options, &quake_options, &quake_world_options, NULL};
static const Program program = {STAGE_RAD, "Lights a BSP.", sections, false};

static const LightModel *light_model(const Game *game) {
    switch (game->dialect) {
    case DIALECT_QUAKE:
        return &quake_model;
    case DIALECT_HALFLIFE:
        break;
    }
    return &halflife_model;
}

static void light_and_save(Scene *scene) {
    Run *run = scene->run;
    const LightModel *model = light_model(run->game);
    const Bytes colours = model->light(scene);

    run_pass(run, "write");
    if (scene->entities_changed)
        scene->bsp.entities = entities_write(run->arena, &scene->entities);
    limits_chart(run, &scene->bsp);
    run_checkpoint(run);
    if (model->save)
        model->save(scene, colours);
    bsp_save(run->log, run_output(run, ".bsp"), &scene->bsp);
}

int main(int argc, char **argv) {
    Run *run = run_start(&program, argc, argv);
    RadSettings settings = {0};
    PreviewOptions preview = {0};
    run_apply(run, &rad_options, &settings);
    run_apply(run, &preview_options, &preview);
    preview_check(run, &preview);
    run_open(run, preview.only ? RUN_INSPECT : run->common.output ? RUN_ELSEWHERE : RUN_IN_PLACE);

    run_pass(run, "read");
    Scene *scene = scene_load(run, &settings);
    if (!preview.only)
        light_and_save(scene);
    if (preview.path) {
        scene_load_pixels(scene);
        preview_write(run, &preview, preview.only ? scene->path : run_output(run, ".bsp"),
                      &scene->textures);
    }
    return run_finish(run);
}
