#include "vis/portals/portals.h"

#include "common/sys/file.h"
#include "vis/portals/match.h"
#include "vis/portals/prtread.h"
#include "vis/portals/rebuild.h"

static bool load_file(Run *run, const Bsp *bsp, PrtFile *file) {
    const char *path = file_find(run->arena, run_input(run, ".prt"));
    if (!path)
        return false;
    Bytes text;
    PrtFault fault = {text_read(run->arena, path, &text)};
    if (!fault.cause)
        fault = prt_file_read(run->arena, text, bsp->models.at[0].visleafs, file);
    if (!fault.cause)
        fault.cause = portals_mismatch(run, bsp, file);
    if (fault.cause)
        log_warning(run->log, place_in(path, fault.line),
                    "this portal file does not match the BSP and is not used: %s; delete it, or "
                    "run bsp again",
                    fault.cause);
    return !fault.cause;
}

Portals portals_load(Run *run, const Bsp *bsp, Liquids liquids) {
    PrtFile file;
    const bool has_file = load_file(run, bsp, &file);
    // A portal file has the choice about liquids built in, so another choice needs other portals.
    if (has_file && liquids == LIQUIDS_AS_BEFORE)
        return (Portals){file};

    const Portals portals =
        rebuild_portals(run, bsp, has_file ? file.leaf_clusters.at : NULL, liquids);
    if (portals.outside.count)
        log_warning(run->log, place_in(run_input(run, ".bsp"), 0),
                    "the map leaks, so its PVS is safe but takes in the void; only sealing the "
                    "map's source can tighten it");
    return portals;
}
