// Whether a portal file belongs to a BSP.
#pragma once

#include "common/cli/run.h"
#include "common/format/bspfile.h"
#include "common/format/prtfile.h"

// Null, or the first thing found that the tree contradicts. The counts must agree already.
const char *portals_mismatch(Run *run, const Bsp *bsp, const PrtFile *file);
