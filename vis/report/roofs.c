#include "vis/report/roofs.h"

static const double CLIMB = 48; // about what a player jumps

// Much of a roof lies over walls, and over floor too near a wall to stand on.
enum { HANGING_PERCENT = 40 };

// Sets of stands that are joined by walking.
typedef struct {
    Stands stands;
    HashTable columns;
    int *parents, *sizes;
} Islands;

static uint64_t column_hash(double x, double y) {
    return hash_join(hash_u64((uint64_t)(int64_t)x), (uint64_t)(int64_t)y);
}

static bool next_in_column(const Islands *islands, HashProbe *probe, double x, double y) {
    while (hash_next(probe)) {
        const Vec3 floor = islands->stands.at[probe->index].floor;
        if (floor.x == x && floor.y == y)
            return true;
    }
    return false;
}

static int island_of(const Islands *islands, int stand) {
    int *parents = islands->parents;
    while (parents[stand] != stand)
        stand = parents[stand] = parents[parents[stand]];
    return stand;
}

static Islands find_islands(Arena *arena, Stands stands, double spacing) {
    Islands islands = {stands, {0}, NEW(arena, int, stands.count), NEW(arena, int, stands.count)};
    for (int i = 0; i < stands.count; i++) {
        islands.parents[i] = i;
        hash_insert(arena, &islands.columns,
                    column_hash(stands.at[i].floor.x, stands.at[i].floor.y), i);
    }
    // Two squares away as well as one, to step over a gap in a grating or a door's sill.
    static const int steps[][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 0}, {0, 2}};
    for (int i = 0; i < stands.count; i++)
        for (int k = 0; k < COUNT_OF(steps); k++) {
            const Vec3 floor = stands.at[i].floor;
            const double x = floor.x + steps[k][0] * spacing, y = floor.y + steps[k][1] * spacing;
            for (HashProbe probe = hash_probe(&islands.columns, column_hash(x, y));
                 next_in_column(&islands, &probe, x, y);)
                if (fabs(stands.at[probe.index].floor.z - floor.z) <= CLIMB) {
                    const int other = island_of(&islands, probe.index);
                    islands.parents[island_of(&islands, i)] = other;
                }
        }
    for (int i = 0; i < stands.count; i++)
        islands.sizes[island_of(&islands, i)]++;
    return islands;
}

static bool hangs_over_larger(const Islands *islands, int stand) {
    const Vec3 floor = islands->stands.at[stand].floor;
    const int size = islands->sizes[island_of(islands, stand)];
    for (HashProbe probe = hash_probe(&islands->columns, column_hash(floor.x, floor.y));
         next_in_column(islands, &probe, floor.x, floor.y);)
        if (islands->stands.at[probe.index].floor.z < floor.z &&
            islands->sizes[island_of(islands, probe.index)] > size)
            return true;
    return false;
}

const bool *find_roofs(Arena *arena, const Survey *survey) {
    const int count = survey->stands.count;
    const Islands islands = find_islands(arena, survey->stands, survey->spacing);
    int *hanging = NEW(arena, int, count);
    for (int i = 0; i < count; i++)
        hanging[island_of(&islands, i)] += hangs_over_larger(&islands, i);
    bool *is_roof = NEW(arena, bool, count);
    for (int i = 0; i < count; i++) {
        const int island = island_of(&islands, i);
        is_roof[i] =
            100 * (int64_t)hanging[island] > HANGING_PERCENT * (int64_t)islands.sizes[island];
    }
    return is_roof;
}
