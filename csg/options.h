// csg's flags.
#pragma once

#include "common/cli/run.h"
#include "common/format/entities.h"

// In the order of info_compile_parameters' numbers.
typedef enum { CLIP_SMALLEST, CLIP_NORMALIZED, CLIP_SIMPLE, CLIP_PRECISE, CLIP_LEGACY } ClipType;

typedef enum { OMIT_DETAIL, OMIT_WALL, OMIT_FENCE, OMIT_ILLUSIONARY, OMIT_COUNT } Omission;

typedef enum { STARTED_BY_USER, STARTED_BY_BSP, STARTED_BY_QBSP } Starter;

typedef struct {
    int started_by; // a Starter
    bool only_entities;
    bool no_clip;
    double scale;
    int world_extent; // 0 for all that the format holds
    Strings wad_folders;
    Strings added_maps;
    bool merges_entities, merges_blended;
    double merge_size; // units; 0 for any
    bool nulls_hidden;
    bool charts_textures;

    bool embed_all;
    Strings embedded_wads; // parts of their paths
    bool keep_unused_wads;
    const char *wad_config, *wad_config_file, *hull_file, *null_file;
    int clip_type;
    bool clip_economy;
    bool open_sky;
    bool draw_triggers;
    bool keep_light_names;

    bool wide_format;
    bool embed_none, blank_missing_textures;
    Strings base_folders, external_wad_folders, alias_files, rename_files;
    bool lit_liquids, lit_sky, draw_skip;
    bool no_detail, omit[OMIT_COUNT];
    bool brush_list;
    double lightmap_scale; // 0 leaves the map's
    bool model_contents, no_trigger_models;
    bool first_axis_wins, unlocked_rotation;
} CsgOptions;

extern const Program csg_program;

CsgOptions csg_options_read(Run *run);

// Applies the map's info_compile_parameters, if it has one.
void csg_options_override(Run *run, CsgOptions *options, const Entities *entities);
