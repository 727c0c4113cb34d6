// Every setting of rad. Each game's table says which flags and keys reach them, and their defaults.
// To offer a setting of the pipeline in another game, give it a row in that game's table.
#pragma once

#include "common/cli/run.h"

typedef struct {
    double level;
    Vec3 colour; // as written: 0-255 or 0-1
    Vec3 mangle; // of its travel: yaw, pitch, roll
} SunOptions;

typedef enum { SHOW_LIGHT, SHOW_DIRT, SHOW_NORMALS, SHOW_BOUNCE } DebugView;
typedef enum { EMIT_FROM_CENTRE, EMIT_FROM_CORNERS, EMIT_FROM_GRID } EmitQuality;

typedef struct {
    Strings wad_folders, base_folders;
    const char *lights_file; // one more .rad file, or null
    bool every_ray;  // the plain twin: no shaft, budget or interpolation stands in for a ray
    bool allow_dark; // write the result even if the map lacks what it needs to be lit
    bool only_entities, only_lit, forces_lit, embeds_lit;
    int show; // a DebugView

    // Faces and samples.
    bool no_textures;
    double smooth_between; // degrees, between faces of different groups; negative for no limit
    int density;           // samples each way to a luxel
    double blur;           // the width of the filter's box, in luxels
    double blur_clamp; // how much less a sample weighs that is far brighter than the luxel's own
    int soft;          // the radius of a second box, in samples
    double depth;      // of a translucent face

    // Studio models.
    bool studio_shadows, all_studio_shadows;
    int spares_light_spots; // a model does not shadow its own; negative to go by the last
    Strings mod_folders;

    // Direct light.
    int pcf;       // shadow rays each way to a luxel
    int sky_level; // a sky that each sample gathers has 4^level + 2 directions
    bool ignores_pvs;
    double gate; // a point light is ignored where it is this faint
    int sun_samples;
    int emit_quality; // an EmitQuality
    double distance_scale, direct_scale;
    Vec3 ambient; // from 0 to 1
    int adds_minlight;
    bool circus;

    // Dirt and ambient occlusion.
    int dirt, minlight_dirt, dirt_mode;
    bool bans_dirt; // whatever the lights ask for
    double dirt_depth, dirt_scale, dirt_gain, dirt_angle;
    bool dirt_on_all; // no light has a rule for it, and it dims the finished sum
    bool ao, ao_on_all, ao_stats;
    int ao_level;
    double ao_reach, ao_gain, ao_opacity;
    Vec3 ao_colour;

    // Bounce: by radiosity, then by face emitters.
    int bounces;
    double chop; // in units at texture scale 1
    bool extra, fast, tinted_bounce, coloured_transfers;
    int bounces_styled;
    double bounce_scale, bounce_chop;

    // Encoding.
    double range; // the factor on all light
    Vec3 jitter, colour_jitter;

    // For newer engines; see bspx/.
    double luxel_texels, luxel_units; // of shifted and of decoupled lightmaps; 0 for none
    int face_styles;
    bool writes_lux, writes_hdr, omits_lit, embeds_lux, embeds_hdr, embeds_normals, light_grid;
    Vec3 grid_step;
    int grid_format;

    // Only halflife/ reads these.
    double texchop, smooth;
    double reflect_scale, reflect_gamma, fade, sky;
    double least_texlight; // weaker ones are evaluated per patch
    double texlight_gap;   // texels
    Vec3 channel_scale, channel_gamma;
    double limiter; // negative for none
    double coring;
    int least_byte;
    bool chop_follows_scale, soft_sky, sky_fix, spread, entity_shadows, block_opaque, draw_overload;

    // Only quake/ reads these.
    bool no_lights;
    int culling;
    double angle_share, gamma, minlight, maxlight;
    Vec3 minlight_colour;
    int mottles, spot_auto_falloff;
    int first_style, style_limit; // for switchable lights
    int sun_dirt, dome_dirt, phong;
    double phong_angle, bounce_colour_scale, surface_grid;
    int glows_by_area; // surface lights shine by area, as in Quake 2
    double glow_scale, glow_sky_scale, glow_sky_distance, glow_chop, glow_minlight, glow_fade;
    Vec3 sky_glow_colour;
    SunOptions sun, second_sun, upper_dome, lower_dome;
    double penumbra;
} RadOptions;

// What the pipeline takes in a game that has no flag for it.
#define PLAIN_OPTIONS \
    ((RadOptions){.density = 1, .blur = 1, .distance_scale = 1, .direct_scale = 1, .range = 1})

extern const Program rad_program;

// Those that are known before the game is. The game's LightModel reads the rest.
RadOptions options_read(Run *run, bool only_previews);

// For a run that lights nothing: says why each flag of light but the `heeded` ones, as in "a|b",
// has no effect.
void options_tell_unlit(Run *run, const char *heeded, const char *why);

static inline const char *key_stem(const char *key) {
    return key + (key[0] == '_');
}

// Applies the entity's keys that are named as the section's flags, with or without an underscore.
void options_of_keys(Run *run, const OptionSection *section, const Entity *entity,
                     RadOptions *options);

// The defaults, then the worldspawn's keys, then the flags.
void options_with_keys(Run *run, const OptionSection *section, const Entity *world,
                       RadOptions *options);

extern const OptionSection shading_options, halflife_options, quake_options, quake_world_options;
