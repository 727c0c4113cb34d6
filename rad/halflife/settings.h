// Half-Life's flags, and the info_compile_parameters entity that overrides them.
#pragma once

#include "rad/scene.h"

typedef struct {
    bool extra, fast;
    int bounces;
    double chop, texchop; // in units at texture scale 1
    bool chop_follows_scale;
    double smooth, smooth_between; // degrees; the second is the cap between different textures
    double blur;                   // luxels

    const char *lights_file; // or null
    double reflect_scale, reflect_gamma;
    bool no_textures;
    double fade, direct_scale, sky;
    Vec3 ambient; // from 0 to 1
    bool soft_sky, sky_fix, spread;
    double least_texlight; // weaker ones are evaluated per patch
    double texlight_gap;   // texels
    double depth;          // of a translucent face

    bool entity_shadows, studio_shadows, block_opaque;
    bool tinted_bounce, coloured_transfers;

    Vec3 scale, gamma;
    double limiter; // negative for none
    int minlight;
    double coring;
    Vec3 jitter, colour_jitter;
    bool circus, draw_overload;
} HalflifeSettings;

HalflifeSettings halflife_settings(const Scene *scene);
