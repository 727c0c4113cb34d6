// Flags. One table drives parsing, checking and -help.
#pragma once

#include "common/cli/log.h"
#include "common/game/game.h"

#include <stddef.h>

typedef enum {
    OPTION_END,     // a zeroed row ends a table
    OPTION_BOOL,    // sets a bool to `value`, or to its argument (0 or not) if given one
    OPTION_INT,     // sets an int to its argument, or to `value` if it has none
    OPTION_REAL,    // the same for a double
    OPTION_VEC3,    // sets a Vec3 from three arguments, or from one for all three
    OPTION_CHOICE,  // sets an int or enum to the argument's index in `arguments`, "a|b|c"
    OPTION_TEXT,    // sets a const char *
    OPTION_LIST,    // appends to a Strings
    OPTION_CUSTOM,  // calls `apply`
    OPTION_NOTICE,  // a flag that the map is right without: accepted, with `help` as a notice
    OPTION_REFUSED, // a flag that we lack: an error, with `help` as the reason
} OptionKind;

typedef struct {
    const char *name; // without its dash; "nopaque|noopaque" gives other spellings
    // What follows the flag, a word each: "", "N", "R G B". A word like "[N]" is taken
    // only if it is a number.
    const char *arguments;
    OptionKind kind;
    size_t offset;    // of its field in the settings
    const char *help; // lower case, ending with the default in round brackets
    double value;
    double min, max; // of a number; both 0 for any
    // Returns null, or what is wrong with the words.
    const char *(*apply)(void *settings, const char *const *words, int count);
} Option;

#define FOR_GAME(id) (1u << (id))
#define FOR_ALL_GAMES (~0u)

// Flags that fill one settings struct. Sections for different games may give a name two meanings.
typedef struct {
    const char *title;
    unsigned games;
    const Option *options;
} OptionSection;

typedef struct {
    const char *name; // as typed, without its dash
    const char *const *words;
    int count;
} Flag;

// A command line sorted into flags and file names, before any flag is given its meaning.
typedef struct {
    const OptionSection *const *sections; // null ends the list
    ARRAY(Flag) flags;
    Strings names;
    Strings unknown; // flags that no section has
} Command;

// Reports missing arguments as errors.
Command command_parse(Arena *arena, Log *log, const OptionSection *const *sections, Strings words);

// Applies the command's flags of one section, in the order given, over the defaults in `settings`.
void command_apply(Arena *arena, Log *log, const Command *command, const OptionSection *section,
                   void *settings);

// Reports the flags that belong only to other games.
void command_check_game(Log *log, const Command *command, const Game *game);
bool command_has(const Command *command, const char *name); // or one of "a|b"

// The flag that a misspelt one most likely meant.
const char *command_nearest(Arena *arena, const Command *command, const char *name);

// Applies a value from elsewhere, such as an entity key, as if it followed the flag. A bad one is
// a warning at `place`. False if the section has no such flag.
bool option_set(Arena *arena, Log *log, Place place, const OptionSection *section, void *settings,
                const char *name, const char *value);

void options_print_help(Arena *arena, FILE *out, const OptionSection *const *sections);
