// Half-Life's flags, and the info_compile_parameters entity that overrides them.
#pragma once

#include "rad/scene.h"

typedef struct {
    double chop, texchop;          // in units at texture scale 1
    double smooth, smooth_between; // degrees; the second is the cap between different textures
    double blur;                   // luxels

    const char *lights_file; // or null
    double reflect_scale, reflect_gamma;
    double fade, direct_scale, sky;
    Vec3 ambient;          // from 0 to 1
    double least_texlight; // weaker ones are evaluated per patch
    double texlight_gap;   // texels
    double depth;          // of a translucent face

    Vec3 scale, gamma;
    double limiter; // negative for none
    double coring;
    Vec3 jitter, colour_jitter;
    int minlight;

    int bounces;
    bool extra, fast;
    bool chop_follows_scale, no_textures;
    bool soft_sky, sky_fix, spread;
    bool entity_shadows, studio_shadows, block_opaque;
    bool tinted_bounce, coloured_transfers;
    bool circus, draw_overload;
} HalflifeSettings;

HalflifeSettings halflife_settings(const Scene *scene);
