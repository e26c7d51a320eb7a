#include "base/error.h"

#include <string.h>

enum { CONTEXT_BYTES = 100 }; /* of a long line, shown on each side of the caret */

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

static size_t line_start(struct place place)
{
    size_t start = place.offset;
    while (start > 0 && place.source->text[start - 1] != '\n')
        start--;
    return start;
}

int place_line(struct place place)
{
    if (!place.source)
        return 0;
    int line = 1;
    for (size_t i = 0; i < place.offset; i++)
        line += place.source->text[i] == '\n';
    return line;
}

static int place_column(struct place place)
{
    if (!place.source)
        return 0;
    const size_t start = line_start(place);
    return 1 + (int)utf8_count(place.source->text + start, place.offset - start);
}

static void add_line_and_caret(struct text *out, struct place place)
{
    const char *text = place.source->text;
    const size_t start = line_start(place);
    const size_t end = place.offset + strcspn(text + place.offset, "\n");
    size_t from = place.offset - start > CONTEXT_BYTES ? place.offset - CONTEXT_BYTES : start;
    size_t to = end - place.offset > CONTEXT_BYTES ? place.offset + CONTEXT_BYTES : end;
    while (from < place.offset && continues_character(text[from]))
        from++;
    while (to > place.offset && continues_character(text[to]))
        to--;

    const char *lead = from > start ? "  ..." : "  ";
    text_printf(out, "\n%s", lead);
    for (size_t i = from; i < to; i++) {
        const bool is_control = (unsigned char)text[i] < ' ';
        text_add_bytes(out, is_control ? " " : text + i, 1);
    }
    const size_t indent = strlen(lead) + utf8_count(text + from, place.offset - from);
    text_printf(out, "%s\n%*s^", to < end ? "..." : "", (int)indent, "");
}

void place_describe(struct text *out, struct place place, const char *severity, const char *message)
{
    if (!place.source) {
        text_add(out, message);
        return;
    }
    const size_t first_line = strcspn(message, "\n");
    text_printf(out, "%s:%d:%d: %s: ", place.source->path, place_line(place), place_column(place),
                severity);
    text_add_bytes(out, message, first_line);
    add_line_and_caret(out, place);
    text_add(out, message + first_line);
}

void error_write(kutta_error *err, struct place place, const char *format, ...)
{
    if (!err)
        return;
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    string_vprintf(message, sizeof message, format, args);
    va_end(args);

    struct text whole = {0};
    place_describe(&whole, place, "error", message);
    string_printf(err->message, sizeof err->message, "%s",
                  whole.failed ? message : text_string(&whole));
    err->line = place_line(place);
    err->column = place_column(place);
    text_free(&whole);
}
