#include "common/cli/options.h"

#include <limits.h>
#include <string.h>

// The index of a word among "a|b|c", or -1.
static int find_alternative(const char *list, const char *word) {
    for (int index = 0; *list; index++) {
        const size_t length = strcspn(list, "|");
        if (strlen(word) == length && text_starts_alike(list, word))
            return index;
        list += length + (list[length] != 0);
    }
    return -1;
}

bool flag_is_among(const char *names, const char *name) {
    return find_alternative(names, name) >= 0;
}

const Option *option_find(const OptionSection *section, const char *name) {
    for (const Option *option = section->options; option->kind != OPTION_END; option++)
        if (flag_is_among(option->name, name))
            return option;
    return NULL;
}

typedef struct {
    int least, most;
} Arity;

static Arity arity_of(const Option *option) {
    Arity arity = {0, 0};
    bool optional = false;
    const char *const text = option->arguments ? option->arguments : "";
    for (const char *c = text; *c; c++) {
        optional |= *c == '[';
        if (*c != ' ' && (c == text || c[-1] == ' ')) {
            arity.most++;
            arity.least += !optional;
        }
    }
    return arity;
}

// Over every meaning of the name, since the game is not yet known. `most` is -1 if it has none.
static Arity widest_arity(const OptionSection *const *sections, const char *name) {
    Arity widest = {INT_MAX, -1};
    for (; *sections; sections++) {
        const Option *option = option_find(*sections, name);
        if (option) {
            const Arity arity = arity_of(option);
            widest = (Arity){min_int(widest.least, arity.least), max_int(widest.most, arity.most)};
        }
    }
    return widest;
}

static const char *nearest_name(Arena *arena, const OptionSection *const *sections,
                                const char *typed) {
    const char *nearest = "help";
    int least = INT_MAX;
    for (; *sections; sections++) {
        for (const Option *option = (*sections)->options; option->kind != OPTION_END; option++) {
            const Strings names = text_split(arena, option->name, "|");
            for (int i = 0; i < names.count && option->kind < OPTION_NOTICE; i++) {
                const int distance = text_distance(typed, names.at[i]);
                nearest = distance < least ? names.at[i] : nearest;
                least = min_int(least, distance);
            }
        }
    }
    return nearest;
}

static bool is_number(const char *word) {
    double value;
    return parse_number(word, &value);
}

// Takes a flag's arguments from the words at *next. Numbers may come quoted as one word, "1 2 3".
static Strings take_arguments(Arena *arena, Strings words, int *next, Arity arity) {
    Strings taken = {0};
    if (arity.most > 1 && *next < words.count) {
        double *values = NEW(arena, double, arity.most);
        if (parse_numbers(words.at[*next], values, arity.most) > 1)
            return text_split(arena, words.at[(*next)++], " \t");
    }
    while (*next < words.count && taken.count < arity.most &&
           (taken.count < arity.least || is_number(words.at[*next])))
        ARRAY_PUSH(arena, &taken, words.at[(*next)++]);
    return taken;
}

Command command_parse(Arena *arena, Log *log, const OptionSection *const *sections, Strings words) {
    Command command = {.sections = sections, .spellings = sections};
    for (int next = 0; next < words.count;) {
        const char *word = words.at[next++];
        if (word[0] != '-' || !word[1] || is_number(word)) {
            if (*word) // a batch file's unset variable, in quotes
                ARRAY_PUSH(arena, &command.names, word);
            continue;
        }
        const char *name = word + 1 + (word[1] == '-');
        const Arity arity = widest_arity(sections, name);
        if (arity.most < 0) {
            ARRAY_PUSH(arena, &command.unknown, name);
            continue;
        }
        const Strings taken = take_arguments(arena, words, &next, arity);
        if (taken.count < arity.least)
            log_error(log, NOWHERE, "-%s needs %d value%s after it; see -help", name, arity.least,
                      arity.least == 1 ? "" : "s");
        else
            ARRAY_PUSH(arena, &command.flags, (Flag){name, taken.at, taken.count});
    }
    return command;
}

const char *command_nearest(Arena *arena, const Command *command, const char *name) {
    return nearest_name(arena, command->spellings,
                        text_copy_n(arena, name, strlen(name) < 64 ? strlen(name) : 64));
}

// Returns null, or what the word should have been.
static const char *read_value(Arena *arena, const Option *option, const char *word, double *value) {
    const bool whole = option->kind == OPTION_INT, bounded = option->min != 0 || option->max != 0;
    const double min = bounded ? option->min : -1e9, max = bounded ? option->max : 1e9;
    if (parse_number(word, value) && *value >= min && *value <= max &&
        (!whole || *value == floor(*value)))
        return NULL;
    const char *kind = whole ? "a whole number" : "a number";
    return bounded ? text_print(arena, "give %s from %.10g to %.10g", kind, min, max)
                   : text_print(arena, "give %s", kind);
}

static const char *store_numbers(Arena *arena, const Option *option, void *field, Flag flag) {
    if (option->kind == OPTION_VEC3 && flag.count != 1 && flag.count != 3)
        return "give one number or three";
    Vec3 values = vec3(option->value, 0, 0);
    for (int i = 0; i < min_int(flag.count, 3); i++) {
        const char *fault = read_value(arena, option, flag.words[i], &values.v[i]);
        if (fault)
            return fault;
    }
    if (option->kind == OPTION_BOOL || option->kind == OPTION_OFF)
        *(bool *)field = flag.count ? values.x != 0 : option->value != 0;
    else if (option->kind == OPTION_INT)
        *(int *)field = (int)values.x;
    else if (option->kind == OPTION_REAL)
        *(double *)field = values.x;
    else
        *(Vec3 *)field = flag.count == 1 ? vec3(values.x, values.x, values.x) : values;
    return NULL;
}

// Returns null, or what is wrong with the flag's words.
static const char *store(Arena *arena, const Option *option, void *settings, Flag flag) {
    void *field = (char *)settings + option->offset;
    const Arity arity = arity_of(option);
    const bool one_for_three = option->kind == OPTION_VEC3 && flag.count == 1;
    if ((flag.count < arity.least && !one_for_three) || flag.count > arity.most)
        return arity.most ? text_print(arena, "give %s", option->arguments) : "give no value";

    switch (option->kind) {
    case OPTION_CHOICE: {
        const int index = find_alternative(option->arguments, flag.words[0]);
        if (index < 0)
            return text_print(arena, "give one of %s", option->arguments);
        *(int *)field = index;
        return NULL;
    }
    case OPTION_TEXT:
        *(const char **)field = flag.words[0];
        return NULL;
    case OPTION_LIST:
        ARRAY_PUSH(arena, (Strings *)field, flag.words[0]);
        return NULL;
    case OPTION_CUSTOM:
        return option->apply(settings, flag.words, flag.count);
    default:
        return store_numbers(arena, option, field, flag);
    }
}

static const char *joined_words(Arena *arena, Flag flag) {
    Buffer text = {.arena = arena};
    for (int i = 0; i < flag.count; i++)
        buffer_print(&text, "%s%s", i ? " " : "", flag.words[i]);
    return buffer_text(&text);
}

// Whether an earlier section, for some of the same games, gives the name its own meaning.
static bool is_answered_earlier(const Command *command, const OptionSection *section,
                                const char *name) {
    for (const OptionSection *const *other = command->sections; *other && *other != section;
         other++)
        if ((*other)->games & section->games && option_find(*other, name))
            return true;
    return false;
}

void command_apply(Arena *arena, Log *log, const Command *command, const OptionSection *section,
                   void *settings) {
    for (int i = 0; i < command->flags.count; i++) {
        const Flag flag = command->flags.at[i];
        const Option *option = option_find(section, flag.name);
        if (!option ||
            (option->kind >= OPTION_NOTICE && is_answered_earlier(command, section, flag.name)))
            continue;
        if (option->kind == OPTION_NOTICE) {
            log_notice(log, NOWHERE, "-%s has no effect: %s", flag.name, option->help);
        } else if (option->kind == OPTION_REFUSED) {
            log_error(log, NOWHERE, "-%s is not supported: %s", flag.name, option->help);
        } else {
            const char *fault = store(arena, option, settings, flag);
            if (fault)
                log_error(log, NOWHERE, "-%s cannot take '%s'; %s", flag.name,
                          joined_words(arena, flag), fault);
        }
    }
}

void command_check_game(Log *log, const Command *command, const Game *game) {
    for (int i = 0; i < command->flags.count; i++) {
        const char *name = command->flags.at[i].name;
        int games = 0;
        for (const OptionSection *const *section = command->sections; *section; section++)
            games |= option_find(*section, name) ? (*section)->games : 0;
        if (games & 1 << game->dialect)
            continue;
        const Game *taker = game_of_id(0);
        while (!(games & 1 << taker->dialect))
            taker = game_of_id(taker->id + 1);
        log_error(log, NOWHERE, "-%s is a flag for %s maps, and this one is for %s; remove it",
                  name, taker->title, game->title);
    }
}

bool command_has(const Command *command, const char *name) {
    for (int i = 0; i < command->flags.count; i++)
        if (flag_is_among(name, command->flags.at[i].name))
            return true;
    return false;
}

// Returns null, or what is wrong with the value.
static const char *store_text(Arena *arena, const Option *option, void *settings,
                              const char *value) {
    const bool is_text = option->kind == OPTION_TEXT || option->kind == OPTION_LIST;
    const Strings words = text_split(arena, value, " \t");
    Flag flag =
        is_text ? (Flag){option->name, &value, 1} : (Flag){option->name, words.at, words.count};
    // For a flag that takes no value, a number says whether it is given.
    double given;
    if (!arity_of(option).most && parse_number(value, &given)) {
        if (given == 0 && (option->kind == OPTION_BOOL || option->kind == OPTION_OFF))
            *(bool *)((char *)settings + option->offset) = option->value == 0;
        if (given == 0)
            return NULL;
        flag.count = 0;
    }
    return store(arena, option, settings, flag);
}

void options_reset(Arena *arena, const OptionSection *section, void *settings) {
    for (const Option *option = section->options; option->kind != OPTION_END; option++) {
        if (option->kind == OPTION_OFF)
            store_text(arena, option, settings, "0");
        else if (option->initial)
            store_text(arena, option, settings, arity_of(option).most ? option->initial : "");
    }
}

static void set_by_key(Arena *arena, Log *log, Place place, const Option *option, void *settings,
                       const char *key, const char *value) {
    const char *fault = store_text(arena, option, settings, value);
    if (fault)
        log_warning(log, place, "\"%s\" cannot be \"%s\" and is ignored; %s", key, value, fault);
}

bool option_set(Arena *arena, Log *log, Place place, const OptionSection *section, void *settings,
                const char *name, const char *value) {
    const Option *option = option_find(section, name);
    if (option && option->kind >= OPTION_NOTICE)
        log_problem(log, option->kind == OPTION_NOTICE ? SEVERITY_NOTICE : SEVERITY_WARNING, place,
                    "\"%s\" has no effect: %s", name, option->help);
    else if (option)
        set_by_key(arena, log, place, option, settings, name, value);
    return option != NULL;
}

// What a row's key puts after the flag, or null if it does not give the flag.
static const char *key_argument(Arena *arena, const Entity *entity, const Option *option) {
    const char *value = entity_value(entity, option->key.name);
    const int number = entity_int(NULL, entity, option->key.name, 0);
    if (option->key.when == KEY_WHEN_SET)
        return value[strspn(value, "0. \t")] ? value : NULL;
    if (option->key.when != KEY_ALWAYS)
        return number == option->key.when ? "" : NULL;
    if (option->kind != OPTION_CHOICE)
        return number ? "1" : "0";
    const Strings choices = text_split(arena, option->arguments, "|");
    return number >= 0 && number < choices.count ? choices.at[number] : value;
}

void options_apply_keys(Arena *arena, Log *log, const Entity *entity, const OptionSection *section,
                        void *settings) {
    for (const Option *option = section->options; option->kind != OPTION_END; option++) {
        const char *key = option->key.name;
        const char *argument = key ? key_argument(arena, entity, option) : NULL;
        if (argument)
            set_by_key(arena, log, entity_place(entity, key), option, settings, key, argument);
    }
}
