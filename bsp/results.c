#include "bsp/results.h"

#include "bsp/fill/leak_report.h"
#include "common/format/sidefile.h"
#include "common/game/limits.h"
#include "common/sys/file.h"

bool results_check_fill(Run *run, const CsgFile *csg, const Settings *settings,
                        const Hulls *hulls) {
    // A hole shows in every hull that it is large enough for, so the first says all.
    for (int hull = 0; hull < run->game->hull_count; hull++)
        if (hulls->fills[hull] == FILL_LEAKED) {
            leak_report(run, csg, &hulls->leaks[hull], hull, settings);
            log_stop_on_error(run->log);
            return hull > 0;
        }
    leak_forget(run);
    if (hulls->fills[0] == FILL_NO_SEEDS)
        log_warning(run->log, csg->entities.at[0].place,
                    "no entities stand in open space, so inside cannot be told from outside and "
                    "nothing is filled; add a player start");
    for (int hull = 1; hull < run->game->hull_count; hull++)
        if (hulls->fills[hull] == FILL_NO_SEEDS)
            log_verbose(run->log, "no entity has room in hull %d, so it is not filled", hull);
    return !settings->no_fill;
}

static void report_oversized(Run *run, const CsgFile *csg, const Bsp *bsp, int model,
                             const CsgFace *face) {
    const int texture = csg->texinfos.at[face->texinfo].texture;
    log_error(run->log, csg->entities.at[csg->models.at[model].entity].place,
              "lighting this model would take over a million faces (AllocBlock: full), most of "
              "them for %s near " VEC3_FORMAT "; raise that texture's scale",
              texture < bsp->textures.count ? bsp->textures.at[texture].name : "a texture",
              VEC3_PARTS(winding_centroid(face->winding)));
}

static const Format *choose_format(Run *run, const Settings *settings, const Bsp *bsp) {
    const Game *game = run->game;
    if (!game->has_wide_format)
        return game->format;
    if (settings->bsp_2psb || settings->bsp2)
        return settings->bsp_2psb ? &format_2psb : &format_bsp2;
    const Lump overflow = bsp_overflow(bsp, game->format);
    if (overflow == LUMP_COUNT || !settings->allow_upgrade)
        return game->format;
    log_notice(run->log, place_in(run->name, 0),
               "the %s do not fit %s, so this is a BSP2 file, which needs a modern engine",
               lump_name(overflow), game->format->name);
    return &format_bsp2;
}

void results_check_limits(Run *run, const CsgFile *csg, const Settings *settings,
                          const Hulls *hulls, Bsp *bsp) {
    const char *damage = texture_lump_read(run->arena, bsp->texture_lump,
                                           run->game->format->has_palettes, &bsp->textures);
    if (damage)
        log_fatal(run->log, place_in(run_input(run, ".csg"), 0), "%s; run csg again", damage);
    for (int i = 0; i < hulls->model_count; i++)
        if (hulls->models[i].shape.oversized)
            report_oversized(run, csg, bsp, i, hulls->models[i].shape.oversized);
    log_stop_on_error(run->log);

    bsp->format = choose_format(run, settings, bsp);
    Arena *arena = run->arena;
    log_info(run->log, "%s, %s in %s, %s, %s",
             text_counted(arena, bsp->faces.count, "face", "faces"),
             text_counted(arena, bsp->models.at[0].visleafs, "leaf", "leaves"),
             text_counted(arena, hulls->portals.cluster_count, "cluster", "clusters"),
             text_counted(arena, hulls->portals.portals.count, "portal", "portals"),
             text_counted(arena, bsp->clipnodes.count, "clipnode", "clipnodes"));
    for (int hull = 1; hull < run->game->hull_count; hull++)
        log_verbose(run->log, "hull %d of the world: %d clipnodes", hull,
                    hulls->models[0].clips[hull].count);
    run_tally(run, "clusters", hulls->portals.cluster_count, 0);
    run_tally(run, "portals", hulls->portals.portals.count, 0);
    limits_check(run, bsp, &csg->entities);
    log_stop_on_error(run->log);
}

// The BSP is written first: if that fails, the old one keeps the files that belong to it. By then
// the others are ready, so that memory cannot run out between them.
void results_write(Run *run, const CsgFile *csg, const Settings *settings, const Bsp *bsp,
                   Ints face_groups, const PrtFile *portals) {
    const SideFile side = {csg->wads, csg->entities, csg->groups, face_groups, run_target(run)};
    const Bytes side_bytes = side_file_write(run->arena, &side, bsp);
    const PrtPurpose purpose = settings->force_prt1 ? PRT_FOR_EDITOR : PRT_FOR_VIS;
    const Bytes prt_bytes = portals ? prt_file_write(run->arena, portals, purpose) : (Bytes){0};
    run_checkpoint(run);

    bsp_save(run->log, run_output(run, ".bsp"), bsp);
    file_remove(run_output(run, ".lit"));
    log_write_file(run->log, run_output(run, SIDE_FILE_EXTENSION), side_bytes);
    if (portals)
        log_write_file(run->log, run_output(run, ".prt"), prt_bytes);
    else if (!settings->keep_prt)
        file_remove(run_output(run, ".prt"));
}
