// Small Half-Life maps from a line of text, and tables of what their luxels must be.
#pragma once

#include "tests/support/probe.h"

// A sketch is commands with semicolons between them, added to the standard room:
//   room TEXTURES                  first, to texture the room; otherwise it is white
//   CLASS X Y Z KEYS               a point entity
//   with CLASS KEYS                a brush entity, to take the boxes that follow
//   box X Y Z X Y Z TEXTURES       a brush; after `with world`, of the world again
//   worldspawn KEYS
//   line TEXT                      a line of m.rad
MapMaker *sketch(const char *text);

// Compiles a sketch with all four programs.
Compiled light_sketch(const char *text, const char *rad_flags);

typedef struct {
    const char *name;
    const char *sketch;
    const char *flags;  // for rad, after -bounce 0
    const char *wanted; // one byte, or three
    Vec3 point;
    Vec3 normal; // 0 for up
    int style;
} LuxelCase;

// Every luxel must be within 2. Reports all the cases that are not.
void check_luxels(const LuxelCase *cases, int count);

#define LAMP "light 0 0 128 _light=200;"
#define SKY_ROOM "room sky sky sky sky white sky;"
#define SUN "light_environment 64 64 128 _light=50|pitch=-60"
// A texlight of 64 by 64, facing down at the lamp's height, once `line lamp` gives it a value.
#define PANEL "box -32 -32 128 32 32 136 null null null null lamp null;"
// Hides the middle of the floor from the lamp.
#define SHELF "box -32 -32 64 32 32 72 "
#define UP vec3(0, 0, 1)
