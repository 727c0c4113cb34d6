// All lengths are in pixels, and were chosen by eye.
#include "common/draw/draw.h"

enum { WIDTH = 1600, HEIGHT = 1000, NOTES_WIDTH = 380, TITLE_HEIGHT = 84 };
static const double BADGE_RADIUS = 12;

Poster poster_new(Arena *arena, const char *title, const char *subtitle) {
    const int left = WIDTH - NOTES_WIDTH;
    const Image page = image_new(arena, WIDTH, HEIGHT, colour_of_hex(POSTER_BACKGROUND));
    draw_rectangle(page, left, 0, NOTES_WIDTH, HEIGHT, colour_of_hex(POSTER_PANEL));

    const TextStyle large = {24, colour_of_hex(POSTER_INK), .bold = true};
    const TextStyle small = {13, colour_of_hex(POSTER_FAINT_INK)};
    const double room = left - 2 * POSTER_MARGIN;
    draw_text(page, (Point){POSTER_MARGIN, 50}, large, text_fitted(arena, large, title, room));
    draw_text(page, (Point){POSTER_MARGIN, 78}, small, text_fitted(arena, small, subtitle, room));
    return (Poster){arena, page, image_part(page, 0, TITLE_HEIGHT, left, HEIGHT - TITLE_HEIGHT),
                    image_part(page, left, 0, NOTES_WIDTH, HEIGHT)};
}

void poster_heading(Poster *poster, const char *text) {
    const TextStyle style = {15, colour_of_hex(POSTER_INK), .bold = true};
    poster->line += 50;
    draw_text(poster->notes, (Point){POSTER_MARGIN, poster->line}, style, text);
    draw_rectangle(poster->notes, POSTER_MARGIN, (int)poster->line + 10,
                   NOTES_WIDTH - 2 * POSTER_MARGIN, 1, colour_of_hex(0x394154));
    poster->line += 6;
}

void poster_row(Poster *poster, uint32_t ink, double indent, const char *const cells[3]) {
    const double column = 72, left = POSTER_MARGIN + indent;
    TextStyle style = {13, colour_of_hex(ink), ALIGN_RIGHT};
    double right = NOTES_WIDTH - POSTER_MARGIN;
    poster->line += 31;
    for (int i = 2; i > 0; i--)
        if (cells[i]) {
            const double end = NOTES_WIDTH - POSTER_MARGIN - (2 - i) * column;
            draw_text(poster->notes, (Point){end, poster->line}, style, cells[i]);
            right = end - text_width(style, cells[i]) - 8;
        }
    style.alignment = ALIGN_LEFT;
    if (cells[0])
        draw_text(poster->notes, (Point){left, poster->line}, style,
                  text_fitted(poster->arena, style, cells[0], right - left));
}

void poster_key(Poster *poster, uint32_t colour, const char *meaning) {
    poster_row(poster, POSTER_INK, 28, (const char *[3]){meaning});
    draw_disc(poster->notes, (Point){POSTER_MARGIN + 8, poster->line - 6}, 8,
              colour_of_hex(colour));
}

void draw_badge(Image image, Point centre, const char *label, Colour colour) {
    const Colour dark = colour_of_hex(POSTER_BACKGROUND);
    draw_disc(image, centre, BADGE_RADIUS + 1.5, dark);
    draw_disc(image, centre, BADGE_RADIUS, colour);
    draw_text(image, (Point){centre.x, centre.y + 6}, (TextStyle){12, dark, ALIGN_CENTRE, true},
              label);
}

static bool is_clear(Image image, Point head, const Point *taken, int count) {
    for (int i = 0; i < count; i++)
        if (distance_to_segment(head, taken[i], taken[i]) < 2 * BADGE_RADIUS + 4)
            return false;
    return head.x > BADGE_RADIUS && head.x < image.width - BADGE_RADIUS && head.y > BADGE_RADIUS;
}

// Tries upright first, then leaning ever further to either side, then longer.
static Point place_head(Image image, Point foot, const Point *taken, int count) {
    for (int length = 36; length < 200; length += 22)
        for (int turn = 0; turn < 8; turn++) {
            const int lean = (turn + 1) / 2 * (turn % 2 ? 35 : -35);
            const Point head = {foot.x + length * sin_degrees(lean),
                                foot.y - length * cos_degrees(lean)};
            if (is_clear(image, head, taken, count))
                return head;
        }
    return foot;
}

void poster_pins(const Poster *poster, const Camera *camera, const Pin *pins, int count) {
    const Image image = poster->drawing;
    const Colour dark = colour_of_hex(POSTER_BACKGROUND);
    Point *feet = NEW(poster->arena, Point, 2 * count), *heads = feet + count;
    for (int i = 0; i < count; i++)
        feet[i] = camera_project(camera, pins[i].at);
    for (int i = 0; i < count; i++) {
        heads[i] = place_head(image, feet[i], feet, count + i);
        draw_line(image, feet[i], heads[i], 4, dark);
        draw_disc(image, feet[i], 5, dark);
        draw_line(image, feet[i], heads[i], 1.6, pins[i].colour);
        draw_disc(image, feet[i], 3.2, pins[i].colour);
    }
    for (int i = 0; i < count; i++)
        draw_badge(image, heads[i], pins[i].label, pins[i].colour);
}

void poster_axes(const Poster *poster, const Camera *camera) {
    const Image image = poster->drawing;
    const TextStyle style = {12, colour_of_hex(POSTER_FAINT_INK), ALIGN_CENTRE};
    double units = 1;
    while (units * camera->scale < 26 && units < 1e9)
        units *= 2;
    const Point origin = {POSTER_MARGIN + 56, image.height - POSTER_MARGIN - 66};
    double lowest = 0;
    for (int axis = 0; axis < 2; axis++) {
        const Point way = {camera->right.v[axis], camera->down.v[axis]};
        const double tip = units * camera->scale, label = tip + 12;
        lowest = max_double(lowest, way.y * label);
        draw_line(image, origin, (Point){origin.x + way.x * tip, origin.y + way.y * tip}, 1.5,
                  style.colour);
        draw_text(image, (Point){origin.x + way.x * label, origin.y + way.y * label + 4}, style,
                  axis ? "y" : "x");
    }
    draw_text(image, (Point){origin.x, origin.y + 4 + lowest + 20}, style,
              text_print(poster->arena, "%.0f units", units));
}
