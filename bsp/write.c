// Checks the engine's limits, and writes the files.
#include "bsp/bsp.h"

#include "common/game/limits.h"
#include "common/sys/file.h"

static void report_oversized(Run *run, const CsgFile *csg, const Bsp *bsp, int model,
                             const CsgFace *face) {
    const int texture = csg->texinfos.at[face->texinfo].texture;
    log_error(run->log, csg->entities.at[csg->models.at[model].entity].place,
              "lighting this model would take over a million faces (AllocBlock: full), most of "
              "them for %s near " VEC3_FORMAT "; raise that texture's scale",
              texture < bsp->textures.count ? bsp->textures.at[texture].name : "a texture",
              VEC3_PARTS(winding_centroid(face->winding)));
}

// What a map has too many of for the narrow format, or null. Engines read some of its fields as
// signed, and so load less than the file can hold.
static const char *too_many_for_narrow(Arena *arena, Target target, const Bsp *bsp) {
    const Game *game = target.game;
    const Lump overflow = bsp_overflow(bsp, game->format);
    if (overflow != LUMP_COUNT)
        return lump_name(overflow);
    const Engine *engine = target.engine ? target.engine : game->common_port;
    const struct {
        Limit limit;
        Lump lump;
    } records[] = {
        {LIMIT_PLANES, LUMP_PLANES},
        {LIMIT_VERTICES, LUMP_VERTICES},
        {LIMIT_TEXINFO, LUMP_TEXINFO},
        {LIMIT_FACES, LUMP_FACES},
        {LIMIT_MARKSURFACES, LUMP_MARKSURFACES},
        {LIMIT_NODES, LUMP_NODES},
        {LIMIT_LEAVES, LUMP_LEAVES},
        {LIMIT_CLIPNODES, LUMP_CLIPNODES},
    };
    for (int i = 0; engine && engine->loads_wide_format && i < COUNT_OF(records); i++) {
        const int used = limit_use(arena, game, bsp, &(Entities){0}, records[i].limit, 0);
        if (!engine_takes(engine, records[i].limit, used, false))
            return lump_name(records[i].lump);
    }
    return NULL;
}

static const Format *choose_format(Run *run, const BspOptions *options, const Bsp *bsp) {
    const Game *game = run->game;
    if (!game->has_wide_format)
        return game->format;
    if (options->bsp_2psb || options->bsp2)
        return options->bsp_2psb ? &format_2psb : &format_bsp2;
    const char *excess = too_many_for_narrow(run->arena, run_target(run), bsp);
    if (!excess || !options->allow_upgrade)
        return game->format;
    log_notice(run->log, place_in(run->name, 0),
               "the %s do not fit %s, so this is a BSP2 file, which needs a modern engine", excess,
               game->format->name);
    return &format_bsp2;
}

void check_limits(Run *run, const CsgFile *csg, const BspOptions *options, const ModelHulls *models,
                  Bsp *bsp) {
    for (int i = 0; i < csg->models.count; i++)
        if (models[i].hulls[DRAW_HULL].oversized)
            report_oversized(run, csg, bsp, i, models[i].hulls[DRAW_HULL].oversized);
    log_stop_on_error(run->log);

    bsp->format = choose_format(run, options, bsp);
    Arena *arena = run->arena;
    const PrtFile *portals = &models[WORLD].hulls[DRAW_HULL].portals;
    log_info(run->log, "%s, %s in %s, %s, %s",
             text_counted(arena, bsp->faces.count, "face", "faces"),
             text_counted(arena, bsp->models.at[0].visleafs, "leaf", "leaves"),
             text_counted(arena, portals->cluster_count, "cluster", "clusters"),
             text_counted(arena, portals->portals.count, "portal", "portals"),
             text_counted(arena, bsp->clipnodes.count, "clipnode", "clipnodes"));
    for (int hull = 1; hull < run->game->hull_count; hull++)
        log_verbose(run->log, "hull %d of the world: %d clipnodes", hull,
                    models[WORLD].hulls[hull].clip.count);
    run_tally(run, "clusters", portals->cluster_count, 0);
    run_tally(run, "portals", portals->portals.count, 0);
    limits_check(run, bsp, &csg->entities);
    log_stop_on_error(run->log);
}

// The BSP is written first: if that fails, the old one keeps the files that belong to it. By then
// the others are ready, so that memory cannot run out between them.
void write_files(Run *run, const CsgFile *csg, const BspOptions *options,
                 const BspAssembly *assembly, Bytes prt) {
    const Bsp *bsp = &assembly->bsp;
    const SideFile side = {csg->wads,       csg->entities, csg->groups, assembly->face_groups,
                           run_target(run), csg->folders};
    const Bytes side_bytes = side_file_write(run->arena, &side, bsp);
    run_checkpoint(run);

    const Companion companions[] = {
        {run_output(run, ".lit")},      {run_output(run, ".lux")},
        {run_output(run, ".dlit")},     {run_output(run, SIDE_FILE_EXTENSION), side_bytes},
        {run_output(run, ".prt"), prt},
    };
    const bool keeps_prt = !prt.size && options->keep_prt;
    bsp_save(run->log, run_output(run, ".bsp"), bsp, companions, COUNT_OF(companions) - keeps_prt);
}
