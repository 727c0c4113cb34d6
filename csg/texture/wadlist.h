// Which WADs are asked for: by -wadconfig or -wadcfgfile, or else by the world's key.
#pragma once

#include "csg/texture/wads.h"

// Each once, and none opened yet.
Wads wads_listed(Run *run, const Settings *settings, const Entity *world);
