#include "common/cli/parameters.h"

#include <string.h>

static void apply_shared_keys(Run *run, const Entity *entity) {
    const char *own_key = text_print(run->arena, "hl%s", stage_name(run->program->stage));
    if (!entity_int(run->log, entity, own_key, 0))
        log_fatal(run->log, entity_place(entity, own_key),
                  "info_compile_parameters turns this program off; set its \"%s\" to 1 or more, "
                  "or delete the entity",
                  own_key);
    run->common.verbose |= entity_int(run->log, entity, "verbose", 0) != 0;
    const int priority = entity_int(run->log, entity, "priority", 0);
    if (priority) {
        run->common.low_priority = priority < 0;
        run->common.high_priority = priority > 0;
    }
    run_heed_common(run);
}

static bool applies(const Parameter *parameter, const Entity *entity) {
    const char *value = entity_value(entity, parameter->key);
    if (parameter->when == WHEN_SET)
        return value[strspn(value, "0. \t")] != '\0';
    return entity_int(NULL, entity, parameter->key, 0) == parameter->when;
}

static const Entity *find_entity(const Entities *entities) {
    return entities_find(entities, "classname", "info_compile_parameters");
}

void parameters_apply_more(Run *run, const Entities *entities, const Parameter *table,
                           const OptionSection *section, void *settings) {
    const Entity *entity = find_entity(entities);
    for (const Parameter *row = table; entity && row->key; row++)
        if (applies(row, entity))
            option_set(run->arena, run->log, entity_place(entity, row->key), section, settings,
                       row->flag, row->argument ? row->argument : entity_value(entity, row->key));
}

void parameters_apply(Run *run, const Entities *entities, const Parameter *table,
                      const OptionSection *section, void *settings) {
    const Entity *entity = find_entity(entities);
    if (!entity)
        return;
    log_notice(run->log, entity->place, "info_compile_parameters overrides the command line");
    apply_shared_keys(run, entity);
    parameters_apply_more(run, entities, table, section, settings);
}
