// rad -preview: the lit, textured map as a player would see it.
#pragma once

#include "common/cli/run.h"
#include "common/draw/draw.h"
#include "rad/bspx/stored.h"

// Zeroed, it asks for no picture.
typedef struct {
    const char *path;
    bool only; // the BSP is drawn as it is, and not lit again
    bool has_camera;
    Vec3 eye;
    double yaw, pitch;
    int width, height; // 0 for the default
    int view;          // a LightView
} PreviewOptions;

extern const OptionSection preview_options;

// Reports flags that make no sense together. Call before run_open.
void preview_check(Run *run, const PreviewOptions *options);

// Draws the picture, if one is asked for, from the BSP as saved and the files beside it.
// `textures` are the BSP's, with the pixels of those kept in WADs where they could be found.
void preview_write(Run *run, const PreviewOptions *options, const char *bsp_path,
                   const Miptexes *textures);

// The drawing alone.
void preview_draw(Arena *arena, Worker *worker, Log *log, Image image, const Camera *camera,
                  const Game *game, const Bsp *bsp, const Entities *entities,
                  const Miptexes *textures, StoredLight light);
