// Reads the brushes of a .map ahead of the reader, on all threads. The text is cut into stretches,
// and in each a task reads whatever looks like a brush, without knowing what encloses it. The
// reader takes such a brush only if it finds one starting at the very same byte, so a wrong guess
// costs nothing but time. Whatever needs a message is left to the reader.
#include "csg/mapreader.h"

#include <string.h>

enum { STRETCH_SIZE = 16 << 10, MOST_STRETCHES = 256 }; // some 30 brushes; 4 MB at a time

typedef struct {
    const char *start, *end; // its first (, and just past its }
    MapSide *sides;          // with lines that count from its start, and its stretch's textures
    int side_count, line_count;
} EarlyBrush;

struct Stretch {
    const char *start, *end;   // of the text in which its brushes have their {
    ARRAY(EarlyBrush) brushes; // up to the first that could not be read
    int taken;
    Strings textures;
    int *texture_numbers; // the map's index of each, plus one; 0 until a brush that has it is taken
};

typedef struct {
    const MapReader *reader;
    Stretch *stretches;
} Window;

// As scanner_skip_space, but for a few lines only. Otherwise each stretch within a long run of
// brushes that are commented out would read on to its end.
static char skip_gap(Scanner *in) {
    enum { MOST_LINES = 8 };
    for (int i = 0; i < MOST_LINES && scanner_at_line_end(in); i++) {
        if (*in->at != '\n')
            scanner_skip_line(in);
        in->line += scanner_take(in, '\n');
    }
    return scanner_skip_blanks(in);
}

// From the first face up to and past the closing brace.
static bool read_plain_sides(MapReader *reader) {
    reader->sides.count = 0;
    for (char next; (next = skip_gap(&reader->in)) != '}';) {
        ARRAY_RESERVE(reader->arena, &reader->sides, 1);
        if (next != '(' || reader->sides.count == MAX_BRUSH_SIDES ||
            !side_read(reader, &reader->sides.at[reader->sides.count++]))
            return false;
    }
    reader->in.at++;
    return true;
}

static void stretch_task(void *context, int index, Worker *worker) {
    const Window *window = context;
    Stretch *stretch = &window->stretches[index];
    Map map = {.last_axis_wins = window->reader->map->last_axis_wins};
    // Block comments are left to the reader, since one that is never closed has to be reported.
    MapReader reader = {
        &worker->scratch, NULL, &map,
        scanner_of(window->reader->in.text, SCAN_SLASH_COMMENTS | SCAN_MARK_COMMENTS)};
    Scanner *in = &reader.in;
    for (in->at = stretch->start; in->at < stretch->end;) {
        const char *brace = memchr(in->at, '{', (size_t)(stretch->end - in->at));
        if (!brace)
            break;
        in->at = brace + 1;
        if (skip_gap(in) != '(')
            continue;
        const char *start = in->at;
        in->line = 0;
        if (!read_plain_sides(&reader))
            break;
        const int count = reader.sides.count;
        ARRAY_PUSH(&worker->arena, &stretch->brushes,
                   (EarlyBrush){start, in->at,
                                COPY(&worker->arena, MapSide, reader.sides.at, count), count,
                                in->line});
    }
    for (int i = 0; i < map.textures.count; i++)
        ARRAY_PUSH(&worker->arena, &stretch->textures,
                   text_copy(&worker->arena, map.textures.at[i]));
    stretch->texture_numbers = NEW(&worker->arena, int, map.textures.count);
}

static void read_window(MapReader *reader) {
    const char *const start = reader->in.at;
    const int size = min_int((int)scanner_bytes_left(&reader->in), STRETCH_SIZE * MOST_STRETCHES);
    const int count = (size + STRETCH_SIZE - 1) / STRETCH_SIZE;
    Stretch *stretches = NEW(&reader->map->worker->scratch, Stretch, count);
    for (int i = 0; i < count; i++) {
        stretches[i].start = start + (ptrdiff_t)i * STRETCH_SIZE;
        stretches[i].end = start + min_int((i + 1) * STRETCH_SIZE, size);
    }
    parallel_for(reader->map->worker, count, stretch_task, &(Window){reader, stretches});
    reader->ahead = (Lookahead){stretches, stretches + count, start + size};
    for (int i = 0; i < count; i++)
        for (int k = 0; k < stretches[i].brushes.count; k++)
            reader->sides_ahead += stretches[i].brushes.at[k].side_count;
}

// The stretch whose next brush starts here, or null. Once the reader has passed over one of a
// stretch's brushes it takes no more of them, since that one may have spelt a texture for the rest.
static Stretch *stretch_at(Lookahead *ahead, const char *at) {
    for (; ahead->next != ahead->last; ahead->next++) {
        const Stretch *stretch = ahead->next;
        if (stretch->taken < stretch->brushes.count &&
            stretch->brushes.at[stretch->taken].start >= at)
            return stretch->brushes.at[stretch->taken].start == at ? ahead->next : NULL;
    }
    return NULL;
}

bool lookahead_take(MapReader *reader, MapBrush *brush) {
    Map *map = reader->map;
    Stretch *stretch = stretch_at(&reader->ahead, reader->in.at);
    if (!stretch) {
        if (reader->in.at >= reader->ahead.end && reader->sides_ahead < MAX_MAP_SIDES)
            read_window(reader);
        return false;
    }
    const EarlyBrush *early = &stretch->brushes.at[stretch->taken++];
    map_check_limit(reader->log, brush->place, map->side_count += early->side_count, MAX_MAP_SIDES,
                    "faces in the map");
    for (int i = 0; i < early->side_count; i++) {
        MapSide *side = &early->sides[i];
        int *number = &stretch->texture_numbers[side->texture];
        if (!*number)
            *number = 1 + map_texture_index(reader->arena, map,
                                            bytes_of_text(stretch->textures.at[side->texture]));
        side->texture = *number - 1;
        side->line += reader->in.line;
    }
    brush->sides = early->sides;
    brush->side_count = early->side_count;
    reader->in.at = early->end;
    reader->in.line += early->line_count;
    return true;
}
