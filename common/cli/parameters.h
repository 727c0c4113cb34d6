// info_compile_parameters: an entity whose keys override the command line of all four programs.
#pragma once

#include "common/cli/run.h"
#include "common/format/entities.h"

enum { WHEN_SET = -1000 }; // the key is anything but empty or zeros

// When `key` has the number `when`, act as if `-flag argument` had been given last. An absent key
// reads as 0, since editors leave such keys out.
typedef struct {
    const char *key; // null ends a table
    int when;
    const char *flag;
    const char *argument; // null passes on the key's own value
} Parameter;

// Does nothing unless the map has the entity. Besides the table it applies the keys that all the
// programs share, and stops the run if the program's own key, such as "hlvis", is 0.
void parameters_apply(Run *run, const Entities *entities, const Parameter *table,
                      const OptionSection *section, void *settings);

// The table alone, for a further section. Rows whose flags the section lacks are passed over.
void parameters_apply_more(Run *run, const Entities *entities, const Parameter *table,
                           const OptionSection *section, void *settings);
