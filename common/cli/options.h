// Flags. A setting is one field and one row, and the rows drive parsing, defaults, range checks,
// -help and info_compile_parameters:
//
//     {"texchop", "N", OPTION_REAL, AT(texchop), "size of the pieces of a texlight",
//      .initial = "32", .min = 1, .max = 65536, .key = {"texchop"}},
#pragma once

#include "common/format/entities.h"
#include "common/game/game.h"

#include <stddef.h>

typedef enum {
    OPTION_END,     // a zeroed row ends a table
    OPTION_BOOL,    // sets a bool to `value`, or to its argument (0 or not) if given one
    OPTION_OFF,     // clears a bool, which starts true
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

enum {
    KEY_WHEN_SET = 0, // the key's value follows the flag, unless it is empty or zeros
    KEY_ALWAYS = -1,  // the key's number decides; editors leave a key of 0 out, so none means 0
};

// A key of info_compile_parameters, the entity that overrides the command line.
typedef struct {
    const char *name; // or null
    int when;         // one of the above, or the number at which the flag counts as given
} OptionKey;

typedef struct {
    const char *name; // without its dash; "nopaque|noopaque" gives other spellings
    // What follows the flag, a word each: "", "N", "R G B". A word like "[N]" is taken
    // only if it is a number.
    const char *arguments;
    OptionKind kind;
    size_t offset;    // of its field in the settings
    const char *help; // lower case; null for a row that only a key reaches
    double value;
    double min, max; // of a number; both 0 for any
    // The default, as it would be typed, or "on" for a flag that takes no value. Without one the
    // field stays as it was. -help shows it.
    const char *initial;
    OptionKey key;
    // Returns null, or what is wrong with the words.
    const char *(*apply)(void *settings, const char *const *words, int count);
} Option;

#define NOTICE(name, arguments, why) \
    { name, arguments, OPTION_NOTICE, 0, why }
#define REFUSED(name, arguments, why) \
    { name, arguments, OPTION_REFUSED, 0, why }

// The dialects that a section is for.
enum { FOR_HALFLIFE = 1 << DIALECT_HALFLIFE, FOR_QUAKE = 1 << DIALECT_QUAKE, FOR_ALL_GAMES = -1 };

// Flags that fill one settings struct. Sections for different games may give a name two meanings.
typedef struct {
    const char *title;
    int games;
    const Option *options;
} OptionSection;

typedef struct {
    const char *name; // as typed, without its dash
    const char *const *words;
    int count;
} Flag;

// A command line sorted into flags and file names, before any flag is given its meaning.
typedef struct {
    const OptionSection *const *sections;  // null ends the list
    const OptionSection *const *spellings; // where a misspelt flag is sought
    ARRAY(Flag) flags;
    ARRAY(Flag) passed_on; // to a program that this one starts
    Strings names;
    Strings unknown; // flags that no section has
} Command;

// Reports missing arguments as errors.
Command command_parse(Arena *arena, Log *log, const OptionSection *const *sections, Strings words);

// Gives each field its row's default.
void options_reset(Arena *arena, const OptionSection *section, void *settings);

// Applies the section's keys of an info_compile_parameters entity.
void options_apply_keys(Arena *arena, Log *log, const Entity *entity, const OptionSection *section,
                        void *settings);

const Option *option_find(const OptionSection *section, const char *name); // or null

// Applies the command's flags of one section, in the order given.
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

bool flag_is_among(const char *names, const char *name); // of "a|b|c"

void options_print_help(Arena *arena, FILE *out, const OptionSection *const *sections);
