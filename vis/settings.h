// The flags of vis.
#pragma once

#include "common/cli/run.h"
#include "vis/flow/sight.h"

typedef enum { LIQUIDS_AS_BEFORE, LIQUIDS_CLEAR, LIQUIDS_OPAQUE } Liquids;

typedef enum { AMBIENT_WATER, AMBIENT_SKY, AMBIENT_SLIME, AMBIENT_LAVA, AMBIENT_COUNT } Ambient;

typedef struct {
    int quality;         // a Quality
    int liquids;         // a Liquids
    double max_distance; // 0 for none
    bool keep_crc;
    bool silent, silenced[AMBIENT_COUNT];
} VisSettings;

extern const OptionSection vis_options, ambient_options;

bool settings_silence_any(const VisSettings *settings);
