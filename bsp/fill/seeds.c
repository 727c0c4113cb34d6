#include "bsp/fill/seeds.h"

#include "common/base/scanner.h"
#include "common/sys/file.h"

// The classes that may stand in the void, a name a line.
static Strings read_void_classes(Run *run) {
    const char *program_folder = platform_program_folder(run->arena);
    const char *paths[] = {
        run_input(run, ".void"),
        "entities.void",
        program_folder ? path_join(run->arena, program_folder, "entities.void") : NULL,
    };
    Strings classes = {0};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i] || !file_exists(paths[i]))
            continue;
        Scanner in = scanner_open(run->arena, run->log, paths[i], SCAN_SLASH_COMMENTS);
        for (; scanner_skip_space(&in); scanner_skip_line(&in))
            ARRAY_PUSH(run->arena, &classes, scanner_word(run->arena, &in, ""));
    }
    return classes;
}

static bool is_listed(Strings classes, const char *name) {
    for (int i = 0; i < classes.count; i++)
        if (text_alike(classes.at[i], name))
            return true;
    return false;
}

Seeds seeds_find(Run *run, const Entities *entities, const GameFill *rules) {
    const Strings void_classes = read_void_classes(run);
    const Vec3 zero = vec3(0, 0, 0), lift = vec3(0, 0, rules->occupant_lift);
    Seeds seeds = {0};
    for (int i = 1; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        if (!entity_has(entity, "origin") || entity_int(run->log, entity, "_nofill", 0))
            continue;
        const Vec3 origin = entity_vec3(NULL, entity, "origin", zero);
        const bool is_point = entity_model(entity) < 0;
        const bool is_placed = rules->origin_zero_leaks || !vec3_equal(origin, zero);
        if (!is_point && !is_placed)
            continue;
        const bool can_leak =
            is_point && is_placed && !is_listed(void_classes, entity_class(entity));
        ARRAY_PUSH(run->arena, &seeds, (Seed){vec3_add(origin, lift), i, can_leak});
        if (rules->occupant_lift > 0) // for one that hangs from a ceiling
            ARRAY_PUSH(run->arena, &seeds, (Seed){vec3_sub(origin, lift), i, false});
    }
    return seeds;
}
