// What the flow spares itself on a very open map, where its time grows as the square of the
// clusters, and it hides few faces.
//
// A cluster with a wide view is hurried: it takes the fast flow, or borrows its neighbours' views.
// A pair is still dropped if either of the two is found not to see the other.
#include "vis/flow/flow.h"

// Each view counts by its size, as its time does, so no number of closed rooms hides an open field.
bool budget_is_exceeded(int budget, BitMatrix seen, Ints sample) {
    int64_t sum = 0, squares = 0;
    for (int i = 0; i < sample.count; i++) {
        const int64_t view = bitset_count(matrix_row(seen, sample.at[i]), seen.words);
        sum += view;
        squares += view * view;
    }
    return squares > budget * sum;
}

static int compare_links(const void *a, const void *b, const void *graph) {
    return COMPARE(link_count(graph, *(const int *)b), link_count(graph, *(const int *)a));
}

// Those with the most links cost most, and lose least by it.
void choose_borrowers(Arena *arena, const PortalGraph *graph, uint64_t *borrowers) {
    int *order = NEW_RAW(arena, int, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        order[cluster] = cluster;
    sort_stable(arena, order, graph->cluster_count, sizeof *order, compare_links, graph);
    for (int i = 0; i < graph->cluster_count; i++) {
        bool alone = true;
        for (int link = graph->first_link[order[i]]; link < graph->first_link[order[i] + 1]; link++)
            alone &= !bitset_has(borrowers, graph->links[link].to);
        if (alone)
            bitset_add(borrowers, order[i]);
    }
}

// A line from a cluster goes on through a neighbour, so it sees no more than they do.
void borrow_views(const PortalGraph *graph, int cluster, BitMatrix seen, BitMatrix boxes) {
    for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++) {
        const int next = graph->links[link].to;
        bitset_unite(matrix_row(seen, cluster), matrix_row(seen, next), seen.words);
        bitset_unite(matrix_row(boxes, cluster), matrix_row(boxes, next), boxes.words);
    }
}
