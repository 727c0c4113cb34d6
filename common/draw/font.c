#include "common/draw/draw.h"

// Heights on the font's grid, where descenders reach 0 and small letters 11.
enum { BASELINE = 3, CAPITAL = 14, GRID_TOP = 15 };
enum { CURVE_STEPS = 4, MOST_SEGMENTS = 48 };
static const double LETTER_GAP = 2.9, SPACE_WIDTH = 2.2;

// A glyph is strokes with spaces between. A stroke is a run of points, each two hexadecimal digits,
// x then y. A point after ~ is not passed through, but bends the line as a parabola's control
// point.
static const char *const glyphs['~' - '!' + 1] = {
    "0e07 0303",                                          // !
    "0e0b 3e3b",                                          // "
    "3e13 7e53 0666 1b8b",                                // #
    "6c~5d3d~0d0b~0939~6866~6434~1405 3f32",              // $
    "2e~0e0c~0a2a~4a4c~4e2e 87~6765~6383~a3a5~a787 8e23", // %
    "832b~1e4e~6e6c~6a39~0806~0333~7388",                 // &
    "0e0b",                                               // '
    "3f~0c08~0431",                                       // (
    "0f~3c38~3401",                                       // )
    "3e38 0d69 096d",                                     // *
    "0868 3b35",                                          // +
    "141301",                                             // ,
    "0848",                                               // -
    "0303",                                               // .
    "025f",                                               // /
    "3e~0e0a07~0333~63676a~6e3e",                         // 0
    "1c3e33 1353",                                        // 1
    "0c~1e3e~6e6b~69470363",                              // 2
    "0d~1e3e~6e6c~6939~6966~6333~1304 2939",              // 3
    "535e060666",                                         // 4
    "6e1e09~1a3a~6a67~6333~1304",                         // 5
    "5e4e~0e0807~0333~6367~6a3a~1a08",                    // 6
    "0e6e23",                                             // 7
    "39~090c~0e3e~6e6c~6939~0906~0333~6366~6939",         // 8
    "1323~63696a~6e3e~0e0a~0737~5769",                    // 9
    "0a0a 0303",                                          // :
    "1a1a 141301",                                        // ;
    "6b0865",                                             // <
    "0a6a 0666",                                          // =
    "0b6805",                                             // >
    "0d~1e3e~6e6c~6a49~3837 3333",                        // ?
    "7a76~7585~a5a8~ad5d~0d07~0262 7a5a~3a37~3555~7577",  // @
    "034e83 1676",                                        // A
    "030e4e~7e7c~7949 0949~7976~734303",                  // B
    "8d~7e5e~0e0908~0353~7384",                           // C
    "030e3e~8e8988~833303",                               // D
    "6e0e0363 0959",                                      // E
    "6e0e03 0959",                                        // F
    "8d~7e5e~0e0908~0353~73848858",                       // G
    "0e03 8e83 0989",                                     // H
    "0e4e 2e23 0343",                                     // I
    "5e56~5323~1304",                                     // J
    "0e03 7e07 2973",                                     // K
    "0e0363",                                             // L
    "030e55aea3",                                         // M
    "030e838e",                                           // N
    "4e~0e0908~034353~939899~9e5e4e",                     // O
    "030e4e~7e7b~784808",                                 // P
    "4e~0e0908~034353~939899~9e5e4e 6692",                // Q
    "030e4e~7e7b~784808 4873",                            // R
    "7d~6e4e~0e0b~0939~7876~7333~1304",                   // S
    "0e8e 4e43",                                          // T
    "0e07~0343~83878e",                                   // U
    "0e438e",                                             // V
    "0e336d93ce",                                         // W
    "0e83 8e03",                                          // X
    "0e488e 4843",                                        // Y
    "0e7e0373",                                           // Z
    "3f0f0131",                                           // [
    "0f52",                                               // backslash
    "0f3f3101",                                           // ]
    "0a3e6a",                                             // ^
    "0171",                                               // _
    "0f2d",                                               // `
    "1a~2b3b~6b6863 6737~0705~0323~5365",                 // a
    "0f03 08~1b3b~6b67~6333~1306",                        // b
    "5a~4b3b~0b07~0333~4354",                             // c
    "6f63 68~5b3b~0b07~0333~5366",                        // d
    "0767~6b3b~0b07~0333~5364",                           // e
    "5f4f~2f2d23 0b5b",                                   // f
    "6b63~6030~2011 68~5b3b~0b07~0333~5366",              // g
    "0f03 08~1b3b~6b6863",                                // h
    "0b03 0e0e",                                          // i
    "2b22~2000 2e2e",                                     // j
    "0f03 5b06 2863",                                     // k
    "0f05~0323",                                          // l
    "0b03 08~1b3b~5b5953 58~6b8b~aba9a3",                 // m
    "0b03 08~1b3b~6b6863",                                // n
    "3b~0b07~0333~6367~6b3b",                             // o
    "0b00 08~1b3b~6b67~6333~1306",                        // p
    "6b60 68~5b3b~0b07~0333~5366",                        // q
    "0b03 08~1b4b",                                       // r
    "5a~4b3b~0b09~0837~5655~5323~1304",                   // s
    "1e15~133343 0b4b",                                   // t
    "0b06~0333~5366 6b63",                                // u
    "0b336b",                                             // v
    "0b235a83ab",                                         // w
    "0b63 6b03",                                          // x
    "0b33 6b33~2000",                                     // y
    "0b5b0353",                                           // z
    "4f~2f2d2a~2808~282623~2141",                         // {
    "0f01",                                               // |
    "0f~2f2d2a~2848~282623~2101",                         // }
    "07~1a38~5669",                                       // ~
};

typedef struct {
    Point ends[MOST_SEGMENTS][2];
    int count;
    double width;
} Glyph;

static Point read_point(const char **path) {
    const char x = *(*path)++, y = *(*path)++;
    return (Point){x <= '9' ? x - '0' : x - 'a' + 10, y <= '9' ? y - '0' : y - 'a' + 10};
}

static Point between(Point a, Point b, double t) {
    return (Point){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

static void pen_to(Glyph *glyph, Point *pen, Point to) {
    glyph->ends[glyph->count][0] = *pen;
    glyph->ends[glyph->count++][1] = *pen = to;
    glyph->width = max_double(glyph->width, to.x);
}

// The glyph of the character at *text, which it moves past.
static Glyph next_glyph(const char **text) {
    uint32_t code = 0;
    const int length = utf8_decode(*text, &code);
    *text += max_int(length, 1);
    if (code == ' ')
        return (Glyph){.width = SPACE_WIDTH};

    Glyph glyph = {.count = 0};
    const char *path = glyphs[(length && code > ' ' && code <= '~' ? code : '?') - '!'];
    for (; *path; path += *path == ' ') {
        Point pen = read_point(&path);
        glyph.width = max_double(glyph.width, pen.x);
        while (*path && *path != ' ') {
            if (*path != '~') {
                pen_to(&glyph, &pen, read_point(&path));
                continue;
            }
            path++;
            const Point start = pen, control = read_point(&path), end = read_point(&path);
            for (int i = 1; i <= CURVE_STEPS; i++) {
                const double t = (double)i / CURVE_STEPS;
                pen_to(&glyph, &pen,
                       between(between(start, control, t), between(control, end, t), t));
            }
        }
    }
    return glyph;
}

static double pen_width(TextStyle style) {
    return max_double(1.2, style.size * (style.bold ? 0.165 : 0.115));
}

// Pixels to a step of the grid, so that a capital with the pen's width is `size` tall.
static double grid_step(TextStyle style) {
    return (style.size - pen_width(style)) / (CAPITAL - BASELINE);
}

static double advance(TextStyle style, const Glyph *glyph) {
    return (glyph->width + LETTER_GAP + 0.6 * style.bold) * grid_step(style);
}

static void draw_glyph(Image image, Point at, TextStyle style, const Glyph *glyph) {
    const double step = grid_step(style), pen = pen_width(style);
    const Point origin = {at.x + pen / 2, at.y - pen / 2 + BASELINE * step};
    for (int y = (int)floor(origin.y - GRID_TOP * step - pen); y <= origin.y + pen; y++)
        for (int x = (int)floor(at.x - 1); x <= origin.x + glyph->width * step + pen; x++) {
            const Point on_grid = {(x + 0.5 - origin.x) / step, (origin.y - y - 0.5) / step};
            double nearest = GRID_TOP;
            for (int i = 0; i < glyph->count; i++) {
                const Point a = glyph->ends[i][0], b = glyph->ends[i][1];
                const bool is_dot = a.x == b.x && a.y == b.y; // these need more ink to be seen
                nearest = min_double(nearest, distance_to_segment(on_grid, a, b) - 0.3 * is_dot);
            }
            const float coverage = stroke_coverage(nearest * step, pen);
            image_blend(image, x, y, colour_faded(style.colour, style.colour.a * coverage));
        }
}

double text_width(TextStyle style, const char *text) {
    double width = 0, after_ink = 0;
    while (*text) {
        const Glyph glyph = next_glyph(&text);
        width += advance(style, &glyph);
        after_ink = advance(style, &(Glyph){.width = 0}) - pen_width(style);
    }
    return width - after_ink;
}

void draw_text(Image image, Point at, TextStyle style, const char *text) {
    at.x -= text_width(style, text) * (int)style.alignment / 2;
    while (*text && at.x < image.width) {
        const Glyph glyph = next_glyph(&text);
        draw_glyph(image, at, style, &glyph);
        at.x += advance(style, &glyph);
    }
}

const char *text_fitted(Arena *arena, TextStyle style, const char *text, double width) {
    if (text_width(style, text) <= width)
        return text;
    const char *end = text;
    width -= text_width(style, "...");
    for (const char *next = text; *next && width >= 0;) {
        end = next;
        const Glyph glyph = next_glyph(&next);
        width -= advance(style, &glyph);
    }
    return text_print(arena, "%.*s...", (int)(end - text), text);
}
