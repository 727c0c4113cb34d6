// What the reader and the writer of PNG files share.
#pragma once

#include <stdlib.h>

#define PNG_MAGIC "\211PNG\r\n\032\n"

// A row stores how each byte differs from what its filter predicts from the neighbours.
typedef enum { FILTER_NONE, FILTER_LEFT, FILTER_UP, FILTER_MEAN, FILTER_PAETH, FILTERS } PngFilter;

static inline int png_predict(PngFilter filter, int left, int up, int corner) {
    switch (filter) {
    case FILTER_LEFT:
        return left;
    case FILTER_UP:
        return up;
    case FILTER_MEAN:
        return (left + up) / 2;
    case FILTER_PAETH: {
        const int off_left = abs(up - corner), off_up = abs(left - corner);
        const int off_corner = abs(left + up - 2 * corner);
        return off_left <= off_up && off_left <= off_corner ? left
               : off_up <= off_corner                       ? up
                                                            : corner;
    }
    default:
        return 0;
    }
}
