#include "vis/portals/portals.h"

#include "common/sys/file.h"
#include "vis/portals/match.h"
#include "vis/portals/prtread.h"
#include "vis/portals/rebuild.h"

static bool load_file(Run *run, const Bsp *bsp, PrtFile *file) {
    const char *path = file_find(run->arena, run_input(run, ".prt"));
    if (!path)
        return false;
    Bytes bytes;
    PrtFault fault = {file_read(run->arena, path, &bytes)};
    if (!fault.cause)
        fault = prt_file_read(run->arena, bytes, bsp->models.at[0].visleafs, file);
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
    Portals portals = {0};
    portals.lone = !load_file(run, bsp, &portals.file);
    // A portal file has the choice about liquids built in, so another choice needs other portals.
    if (!portals.lone && liquids == LIQUIDS_AS_BEFORE)
        return portals;

    const Rebuilt rebuilt =
        rebuild_portals(run, bsp, portals.lone ? NULL : portals.file.leaf_clusters.at, liquids);
    portals.file = rebuilt.file;
    portals.outside = rebuilt.outside;
    if (portals.outside.count)
        log_warning(run->log, place_in(run_input(run, ".bsp"), 0),
                    "the map leaks, so its PVS is safe but takes in the void; only sealing the "
                    "map's source can tighten it");
    return portals;
}
