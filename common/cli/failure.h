// x.err: the record of a failed stage, which keeps the later stages of a batch file from running
// on stale input. Its first line names the stage, and the rest give the cause.
#pragma once

#include "common/cli/run.h"

// Stops if an earlier stage has failed, repeating its cause.
void failure_check(Run *run, const char *stem);

// A stage counts as failed from its start, so that a kill is remembered like any other failure.
void failure_presume(Run *run);
void failure_record(Run *run);
void failure_clear(Run *run);
