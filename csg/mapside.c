// The line of a .map that gives one side of a brush, in any dialect.
#include "csg/mapreader.h"

#include <string.h>

static Place line_place(const MapReader *reader) {
    Place place = reader->brush;
    place.line = reader->in.line;
    return place;
}

static bool complain(MapReader *reader, const char *wanted) {
    if (!reader->log)
        return false;
    Scanner rest = reader->in;
    scanner_skip_line(&rest);
    if (!scanner_skip_space(&rest))
        log_fatal(reader->log, line_place(reader),
                  "the file ends inside face %d; it was cut short, so save the map again",
                  reader->side_index);
    log_error(reader->log, line_place(reader),
              "face %d has %s where %s should be; mend the line, or delete the brush and draw it "
              "again",
              reader->side_index, scanner_describe(reader->arena, &reader->in), wanted);
    return false;
}

static ALWAYS_INLINE bool expect(MapReader *reader, char bracket) {
    return scanner_take(&reader->in, bracket) ||
           complain(reader, (const char[]){'\'', bracket, '\'', '\0'});
}

static bool ends_number(const char *at) {
    return (unsigned char)*at <= ' ' || strchr(")]}(;/", *at) || blank_length(at);
}

// Most numbers of most maps are small integers between spaces.
static ALWAYS_INLINE bool scan_small_integer(Scanner *in, double *value) {
    if (*in->at != ' ')
        return false;
    const int negative = in->at[1] == '-';
    const char *const digits = in->at + 1 + negative, *at = digits;
    uint32_t magnitude = 0;
    for (; char_is_digit(*at); at++)
        magnitude = magnitude * 10 + (uint32_t)(*at - '0');
    if (at == digits || at - digits > 9 || (unsigned char)*at > ' ')
        return false;
    *value = (int)magnitude * (1 - 2 * negative);
    in->at = at;
    return true;
}

// Some editors follow the system's language and write 0,5. Spaces part the numbers, so that has
// only one reading.
static bool scan_comma_number(MapReader *reader, double *value) {
    Scanner ahead = reader->in;
    char *word = text_copy(reader->arena, scanner_word(reader->arena, &ahead, ")]"));
    char *comma = strchr(word, ',');
    if (!comma || !char_is_digit(comma[1]))
        return false;
    *comma = '.';
    if (!parse_number(word, value))
        return false;
    if (!reader->told_commas)
        log_warning(reader->log, line_place(reader),
                    "numbers are written with a decimal comma, so %s is read as %s; set the "
                    "editor's language to one that writes a point",
                    scanner_describe(reader->arena, &reader->in), word);
    reader->told_commas = true;
    reader->in = ahead;
    return true;
}

static bool scan_decimal(MapReader *reader, double *value) {
    scanner_skip_blanks(&reader->in);
    const char *end = reader->in.at;
    if (!scan_number(&end, value) || !ends_number(end))
        return reader->log && scan_comma_number(reader, value);
    reader->in.at = end;
    return true;
}

static ALWAYS_INLINE bool scan_any_number(MapReader *reader, double *value) {
    return scan_small_integer(&reader->in, value) || scan_decimal(reader, value);
}

// An editor that divides by zero while aligning a texture writes "nan", "inf" or "-1.#IND". The
// brush is sound, so such a number is kept as NaN, and the texture is aligned afresh later.
static bool scan_lost_number(MapReader *reader, double *value) {
    Scanner ahead = reader->in;
    const char *word = scanner_word(reader->arena, &ahead, "]");
    word += *word == '-' || *word == '+';
    if (!text_starts_alike(word, "nan") && !text_starts_alike(word, "inf") &&
        !text_starts(word, "1.#"))
        return false;
    reader->in = ahead;
    *value = NAN;
    return true;
}

static bool read_alignment_numbers(MapReader *reader, double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!scan_any_number(reader, &values[i]) && !scan_lost_number(reader, &values[i]))
            return complain(reader, "a number of the texture's alignment");
    return true;
}

static bool read_point(MapReader *reader, Vec3 *point) {
    if (!expect(reader, '('))
        return false;
    for (int i = 0; i < 3; i++)
        if (!scan_any_number(reader, &point->v[i]))
            return complain(reader, "a coordinate");
    return expect(reader, ')');
}

static bool read_valve_axis(MapReader *reader, Vec3 *axis, double *offset) {
    return expect(reader, '[') && read_alignment_numbers(reader, axis->v, 3) &&
           read_alignment_numbers(reader, offset, 1) && expect(reader, ']');
}

static bool read_texture(MapReader *reader, MapSide *side) {
    const char next = scanner_skip_blanks(&reader->in);
    if (!next || next == '\n')
        return complain(reader, "a texture's name");
    const bool nameless = next == '[' && blank_length(reader->in.at + 1);
    const Bytes name = nameless ? (Bytes){0} : scanner_span(&reader->in, "");
    side->texture = map_texture_index(reader->arena, reader->map,
                                      name.size ? name : bytes_of_text("__TB_empty"));
    return true;
}

static bool read_projection(MapReader *reader, MapSide *side) {
    TextureAlignment alignment;
    Vec3 u = {0}, v = {0};
    const bool has_axes = scanner_skip_blanks(&reader->in) == '[';
    const bool has_offsets = has_axes ? read_valve_axis(reader, &u, &alignment.offset[0]) &&
                                            read_valve_axis(reader, &v, &alignment.offset[1])
                                      : read_alignment_numbers(reader, alignment.offset, 2);
    if (!has_offsets || !read_alignment_numbers(reader, &alignment.rotation, 1) ||
        !read_alignment_numbers(reader, alignment.scale, 2))
        return false;
    if (has_axes)
        side->projection = projection_valve(u, v, alignment);
    else if (fabs(alignment.rotation) < 1e9) // otherwise it stays zero, and is replaced later
        side->projection =
            projection_standard(side_direction(side), alignment, reader->map->last_axis_wins);
    return true;
}

static bool read_matrix(MapReader *reader, MapSide *side) {
    Vec3 rows[2];
    if (!expect(reader, '(') || !read_point(reader, &rows[0]) || !read_point(reader, &rows[1]) ||
        !expect(reader, ')'))
        return false;
    side->projection = projection_of_matrix(side_direction(side), rows);
    side->in_tiles = true;
    return true;
}

// Other games add numbers that mean nothing here: Hexen 2 one, Quake 2 three, Daikatana six. Any
// other count means that the numbers before them were not what they seemed.
static bool read_tail(MapReader *reader) {
    Scanner *in = &reader->in;
    int count = 0;
    for (double unused; !scanner_at_line_end(in) && *in->at != '(' && *in->at != '}'; count++)
        if (!scan_any_number(reader, &unused))
            return complain(reader, "the end of the line");
    const bool is_known = count == 0 || count == 1 || count == 3 || count == 6;
    if (!is_known && reader->log)
        log_error(
            reader->log, line_place(reader),
            "face %d has %d numbers too many; mend the line, or save the map in the Valve 220 "
            "or standard format",
            reader->side_index, count);
    return is_known;
}

// QuArK ends a face with //TX1 or //TX2 to say that its points place the texture too.
static void read_quark_mark(const Scanner *in, MapSide *side) {
    const char *mark = in->at;
    while (*mark == '/' || *mark == ';')
        mark++;
    if (mark > in->at && text_starts(mark, "TX") && (mark[2] == '1' || mark[2] == '2'))
        side->projection = projection_of_points(side->points, mark[2] - '0');
}

bool side_read(MapReader *reader, MapSide *side) {
    *side = (MapSide){.line = reader->in.line};
    for (int i = 0; i < 3; i++) {
        if (scanner_skip_blanks(&reader->in) != '(') { // a point may start a new line
            Scanner ahead = reader->in;
            if (scanner_skip_space(&ahead) == '(')
                reader->in = ahead;
        }
        if (!read_point(reader, &side->points[i]))
            return false;
    }
    const bool textured = reader->primitives
                              ? read_matrix(reader, side) && read_texture(reader, side)
                              : read_texture(reader, side) && read_projection(reader, side);
    if (!textured || !read_tail(reader))
        return false;
    read_quark_mark(&reader->in, side);
    return true;
}
