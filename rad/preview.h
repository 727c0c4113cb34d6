// rad -preview: the lit, textured map as a player would see it.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"
#include "common/format/entities.h"

// Zeroed, it asks for no picture.
typedef struct {
    const char *path;
    bool only; // the BSP is drawn as it is, and not lit again
    bool has_camera;
    Vec3 eye;
    double yaw, pitch;
    int width, height; // 0 for the default
} PreviewSettings;

extern const OptionSection preview_options;

// Reports flags that make no sense together. Call before run_open.
void preview_check(Run *run, const PreviewSettings *settings);

// Draws the picture, if one is asked for, from the BSP as saved and any .lit beside it.
// `textures` are the BSP's, with the pixels of those kept in WADs where they could be found.
void preview_write(Run *run, const PreviewSettings *settings, const char *bsp_path,
                   const Miptexes *textures);
