// Shows a leak to the mapper: a message, two trail files and a picture.
#pragma once

#include "bsp/fill/leak.h"

// Writes x.pts and x.lin, and reports the leak as an error or, if leaks are allowed, a warning.
void leak_report(Run *run, const CsgFile *csg, const Leak *leak, int hull,
                 const Settings *settings);

// Removes what the report of an earlier run wrote.
void leak_forget(Run *run);
