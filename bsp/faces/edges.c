#include "bsp/faces/edges.h"

// An edge that one face runs along, and that a second may yet run back along.
typedef struct {
    HashTable lookup;
    const Face **owners; // by edge; null once it is shared
} EdgeTable;

// Software renderers cache an edge for two faces, and only of one medium and different planes.
static int edge_between(Arena *work, EdgeTable *table, Bsp *records, const Face *face, int from,
                        int to) {
    const uint64_t hash = hash_u64((uint64_t)min_int(from, to) << 32 | (uint32_t)max_int(from, to));
    for (HashProbe probe = hash_probe(&table->lookup, hash); hash_next(&probe);) {
        const Face *owner = table->owners[probe.index];
        const int32_t *ends = records->edges.at[probe.index].vertices;
        if (owner && ends[0] == to && ends[1] == from && owner->contents == face->contents &&
            (owner->node != face->node || owner->side == face->side)) {
            table->owners[probe.index] = NULL;
            return -1 - probe.index;
        }
    }
    const int index = records->edges.count++;
    records->edges.at[index] = (BspEdge){{from, to}};
    if (table->owners) {
        table->owners[index] = face;
        hash_insert(work, &table->lookup, hash, index);
    }
    return index + 1;
}

void edges_store(Arena *arena, Arena *work, Bsp *records, const Mesh *mesh, bool share) {
    ARRAY_NEW(arena, &records->surfedges, mesh->corners.count);
    records->edges.at = NEW_RAW(arena, BspEdge, mesh->corners.count);
    EdgeTable table = {.owners = share ? NEW_RAW(work, const Face *, mesh->corners.count) : NULL};
    for (int i = 0; i < mesh->outlines.count; i++) {
        const Outline outline = mesh->outlines.at[i];
        const int *corners = mesh->corners.at + outline.first;
        for (int k = 0; k < outline.count; k++)
            records->surfedges.at[outline.first + k] =
                edge_between(work, &table, records, outline.face, corners[k],
                             corners[k + 1 < outline.count ? k + 1 : 0]);
    }
}
