// The flags of Quake's light model. Those of WorldSettings are worldspawn keys as well.
#pragma once

#include "rad/scene.h"

// A switch that a map may leave to a wider one: -1 is off, 1 is on, and 0 leaves it.
static inline bool switch_or(int value, bool wider) {
    return value ? value > 0 : wider;
}

// A switch that neither key nor flag has given.
enum { UNSET = -1000 };

typedef struct {
    double level;
    Vec3 colour; // as written: 0-255 or 0-1
    Vec3 mangle; // of its travel: yaw, pitch, roll
} SkySettings;

typedef struct {
    double distance_scale, range, angle_share, gamma;
    double minlight, maxlight;
    Vec3 minlight_colour;
    int adds_minlight, mottles, spot_auto_falloff;
    int first_style, style_limit; // for switchable lights

    int dirt, minlight_dirt, sun_dirt, dome_dirt; // the last three may be UNSET
    int dirt_mode;
    double dirt_depth, dirt_scale, dirt_gain, dirt_angle;

    int phong;
    double phong_angle;

    int bounces, bounces_styled;
    double bounce_scale, bounce_colour_scale, bounce_chop;

    int glows_by_area; // surface lights shine by area, as in Quake 2
    double glow_scale, glow_sky_scale, glow_sky_distance, glow_chop, glow_minlight, glow_fade;
    Vec3 sky_glow_colour;

    SkySettings sun, second_sun, upper_dome, lower_dome;
    double penumbra;
} WorldSettings;

typedef enum { SHOW_LIGHT, SHOW_DIRT, SHOW_NORMALS, SHOW_BOUNCE } Show;
typedef enum { EMIT_FROM_CENTRE, EMIT_FROM_CORNERS, EMIT_FROM_GRID } EmitQuality;
typedef enum { CULL_AUTO, CULL_NONE, CULL_BY_PVS, CULL_BY_RAYS } Culling;

typedef struct {
    int density; // samples each way to a luxel
    int soft;    // the blur's radius in samples
    double gate;
    int sun_samples;
    double surface_grid;
    int emit_quality, culling, show;
    const char *lights_file;
    bool only_entities, only_lit, no_lights, forces_lit, embeds_lit;
    bool bans_dirt; // -dirt 0
    WorldSettings world;
} QuakeSettings;

// The defaults, then the worldspawn's keys, then the flags.
QuakeSettings quake_settings(const Scene *scene);
