#include "common/format/prtfile.h"

enum { DECIMALS = 6, DECIMAL_SCALE = 1000000 };

// Printing is most of the cost of this file, and printf is ten times slower at it.
static void put_digits(Buffer *out, uint64_t value, int least) {
    char digits[20];
    int first = COUNT_OF(digits);
    for (; value || least > 0; value /= 10, least--)
        digits[--first] = (char)('0' + value % 10);
    buffer_append(out, digits + first, (size_t)(COUNT_OF(digits) - first));
}

static void put_count(Buffer *out, int count, char after) {
    put_digits(out, (uint64_t)count, 1);
    buffer_u8(out, (uint8_t)after);
}

static void put_coordinate(Buffer *out, double value) {
    const uint64_t scaled = (uint64_t)(fabs(value) * DECIMAL_SCALE + 0.5);
    if (value < 0 && scaled)
        buffer_u8(out, '-');
    put_digits(out, scaled / DECIMAL_SCALE, 1);
    uint64_t fraction = scaled % DECIMAL_SCALE;
    if (fraction) {
        int decimals = DECIMALS;
        for (; fraction % 10 == 0; fraction /= 10)
            decimals--;
        buffer_u8(out, '.');
        put_digits(out, fraction, decimals);
    }
}

static void put_portal(Buffer *out, const PrtPortal *portal) {
    put_count(out, portal->winding.count, ' ');
    put_count(out, portal->clusters[0], ' ');
    put_count(out, portal->clusters[1], ' ');
    for (int i = 0; i < portal->winding.count; i++) {
        buffer_u8(out, '(');
        for (int axis = 0; axis < 3; axis++) {
            put_coordinate(out, portal->winding.points[i].v[axis]);
            buffer_u8(out, ' ');
        }
        buffer_append(out, ") ", 2);
    }
    buffer_u8(out, '\n');
}

// A line for each cluster: its leaves, then -1.
static void put_clusters(Arena *arena, Buffer *out, const PrtFile *file) {
    const Ints leaves = file->leaf_clusters;
    uint64_t *order = NEW_RAW(arena, uint64_t, leaves.count);
    for (int i = 0; i < leaves.count; i++)
        order[i] = (uint64_t)leaves.at[i] << 32 | (uint32_t)i;
    sort_u64(arena, order, leaves.count);
    for (int cluster = 0, next = 0; cluster < file->cluster_count; cluster++) {
        for (; next < leaves.count && (int)(order[next] >> 32) == cluster; next++)
            put_count(out, (int)(uint32_t)order[next], ' ');
        buffer_append(out, "-1\n", 3);
    }
}

static bool leaves_are_clusters(const PrtFile *file) {
    for (int i = 0; i < file->leaf_clusters.count; i++)
        if (file->leaf_clusters.at[i] != i)
            return false;
    return file->leaf_clusters.count == file->cluster_count;
}

Bytes prt_file_write(Arena *arena, const PrtFile *file, PrtPurpose purpose) {
    const bool lists_leaves = purpose == PRT_FOR_VIS && !leaves_are_clusters(file);
    Buffer out = {.arena = arena};
    buffer_append(&out, lists_leaves ? "PRT2\n" : "PRT1\n", 5);
    if (lists_leaves)
        put_count(&out, file->leaf_clusters.count, '\n');
    put_count(&out, file->cluster_count, '\n');
    put_count(&out, file->portals.count, '\n');
    for (int i = 0; i < file->portals.count; i++)
        put_portal(&out, &file->portals.at[i]);
    if (lists_leaves)
        put_clusters(arena, &out, file);
    return buffer_bytes(&out);
}
