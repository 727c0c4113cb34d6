#include "csg/brush/hullfile.h"

static _Noreturn void refuse(const Scanner *in) {
    log_fatal(in->log, scanner_place(in),
              "this is not a hull's size; give three lines of x y z, or four of ( mins ) ( maxs ), "
              "with no number above %d",
              LARGEST_HULL);
}

static Vec3 read_vector(Scanner *in) {
    Vec3 vector;
    scanner_skip_space(in);
    scanner_take(in, '(');
    for (int i = 0; i < 3; i++) {
        scanner_skip_blanks(in);
        if (!scan_number(&in->at, &vector.v[i]) || fabs(vector.v[i]) > LARGEST_HULL)
            refuse(in);
    }
    scanner_take(in, ')');
    return vector;
}

// Corners say how far brushes grow, which is the mirror image of the mover's box.
static Box read_corners(Scanner *in) {
    const Vec3 least = read_vector(in);
    const Vec3 most = read_vector(in);
    return (Box){vec3_neg(most), vec3_neg(least)};
}

static Box read_size(Scanner *in) {
    const Vec3 size = read_vector(in);
    return (Box){vec3_scale(size, -0.5), vec3_scale(size, 0.5)};
}

void hull_file_read(const Job *job, Box hulls[MAX_HULLS]) {
    Scanner in = settings_open_file(job->run, "hullfile", job->settings->hull_file);
    const bool gives_corners = *in.at == '(';
    const int count = job->game->hull_count;
    for (int hull = gives_corners ? 0 : 1; hull < count; hull++) {
        const Box box = gives_corners ? read_corners(&in) : read_size(&in);
        if (box_is_empty(box))
            log_fatal(job->log, scanner_place(&in), "hull %d has a negative size; mend it", hull);
        if (hull)
            hulls[hull] = box;
    }
    if (scanner_skip_space(&in))
        log_warning(job->log, scanner_place(&in),
                    "hulls 1 to %d have their sizes before %s, so the rest is ignored; remove what "
                    "does not belong",
                    count - 1, scanner_describe(job->arena, &in));
}
