// -nullfile: the entities whose faces are not drawn.
#pragma once

#include "csg/job.h"

// The classnames and targetnames that the file lists, one a line.
Strings null_file_read(const Job *job, const Map *map);

bool entity_is_listed(const Entity *keys, Strings names);
