#include "read/lexer.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lexer {
    struct arena *arena;
    const struct source *source;
    kutta_error *err;
    struct token *tokens;
    size_t count, capacity;
    size_t at;
    size_t statement_indent, line_indent;
    size_t depth;
    struct token open[NESTING_LIMIT];
};

struct spelling {
    const char *text;
    enum token_kind kind;
};

/* Longer spellings first. Those outside ASCII are what word processors put in. */
static const struct spelling marks[] = {
    {"**", TOKEN_POWER},         {"..", TOKEN_RANGE},  {"<=", TOKEN_LESS_EQUAL},
    {">=", TOKEN_GREATER_EQUAL}, {"==", TOKEN_EQUAL},  {"!=", TOKEN_NOT_EQUAL},
    {"(", TOKEN_OPEN},           {")", TOKEN_CLOSE},   {"[", TOKEN_OPEN_INDEX},
    {"]", TOKEN_CLOSE_INDEX},    {",", TOKEN_COMMA},   {":", TOKEN_COLON},
    {"=", TOKEN_ASSIGN},         {"+", TOKEN_PLUS},    {"-", TOKEN_MINUS},
    {"*", TOKEN_TIMES},          {"/", TOKEN_DIVIDE},  {"^", TOKEN_POWER},
    {"<", TOKEN_LESS},           {">", TOKEN_GREATER}, {"'", TOKEN_PRIME},
    {"′", TOKEN_PRIME},          {"’", TOKEN_PRIME},   {"−", TOKEN_MINUS},
    {"×", TOKEN_TIMES},          {"·", TOKEN_TIMES},   {"≤", TOKEN_LESS_EQUAL},
    {"≥", TOKEN_GREATER_EQUAL},
};

static const struct spelling words[] = {
    {"and", TOKEN_AND}, {"or", TOKEN_OR}, {"not", TOKEN_NOT}, {"in", TOKEN_IN}};

static size_t starts_with(const char *text, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length]; length++)
        if (text[length] != prefix[length])
            return 0;
    return length;
}

static size_t blank_length(const char *text)
{
    return *text == ' ' || *text == '\t' || *text == '\f' ? 1 : starts_with(text, "\xC2\xA0");
}

/* ASCII, accented Latin, Greek and Cyrillic letters. */
static size_t letter_length(const char *text)
{
    const unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return lead == '_' || ((lead | 0x20) >= 'a' && (lead | 0x20) <= 'z');
    const bool is_letter =
        (lead >= 0xC3 && lead <= 0xC9) || (lead >= 0xCE && lead <= 0xD3) || starts_with(text, "µ");
    return is_letter && !starts_with(text, "×") && !starts_with(text, "÷") ? 2 : 0;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

size_t name_character_length(const char *text)
{
    return is_digit(*text) ? 1 : letter_length(text);
}

static struct place place_at(const struct lexer *lexer, size_t offset)
{
    return (struct place){lexer->source, offset};
}

static kutta_status track_brackets(struct lexer *lexer, struct token token)
{
    const char *text = lexer->source->text;
    if (token.kind == TOKEN_OPEN || token.kind == TOKEN_OPEN_INDEX) {
        if (lexer->depth == NESTING_LIMIT)
            return fail_at(lexer->err, place_at(lexer, token.offset),
                           "brackets are nested more than the limit of %d deep", NESTING_LIMIT);
        lexer->open[lexer->depth++] = token;
    } else if (token.kind == TOKEN_CLOSE || token.kind == TOKEN_CLOSE_INDEX) {
        if (lexer->depth == 0)
            return fail_at(lexer->err, place_at(lexer, token.offset), "this %c closes no bracket",
                           text[token.offset]);
        const struct token open = lexer->open[--lexer->depth];
        if (open.kind + 1 != token.kind)
            return fail_at(lexer->err, place_at(lexer, open.offset), "this %c is closed by %c",
                           text[open.offset], text[token.offset]);
    }
    return KUTTA_OK;
}

static kutta_status emit(struct lexer *lexer, struct token token)
{
    token.offset = lexer->at;
    lexer->at += token.length;
    const bool starts_line = !lexer->count || lexer->tokens[lexer->count - 1].kind == TOKEN_NEWLINE;
    if (starts_line && lexer->count && token.kind >= TOKEN_ASSIGN &&
        lexer->line_indent > lexer->statement_indent)
        lexer->count--;
    else if (starts_line)
        lexer->statement_indent = lexer->line_indent;

    if (lexer->count == lexer->capacity) {
        lexer->capacity = 2 * lexer->capacity + 64;
        struct token *tokens = realloc(lexer->tokens, lexer->capacity * sizeof *tokens);
        if (!tokens)
            return fail_memory(lexer->err);
        lexer->tokens = tokens;
    }
    lexer->tokens[lexer->count++] = token;
    return track_brackets(lexer, token);
}

static void measure_indent(struct lexer *lexer)
{
    const char *text = lexer->source->text;
    lexer->line_indent = 0;
    for (size_t length; (length = blank_length(text + lexer->at)) != 0; lexer->at += length)
        lexer->line_indent += text[lexer->at] == '\t' ? 8 - lexer->line_indent % 8 : 1;
}

static kutta_status end_line(struct lexer *lexer)
{
    const enum token_kind last =
        lexer->count ? lexer->tokens[lexer->count - 1].kind : TOKEN_NEWLINE;
    kutta_status status = KUTTA_OK;
    if (lexer->depth == 0 && last != TOKEN_NEWLINE && last < TOKEN_COMMA)
        status = emit(lexer, (struct token){.kind = TOKEN_NEWLINE});
    lexer->at++;
    measure_indent(lexer);
    return status;
}

/* \" is a quote inside the text, unless it is the line's last. Any other backslash is itself. */
static kutta_status read_string(struct lexer *lexer, size_t opening)
{
    const char *start = lexer->source->text + lexer->at, *c = start + opening;
    struct text text = {0};
    size_t closing = 0;
    for (; *c && *c != '\n'; c++) {
        if (c[0] == '\\' && c[1] == '"' && c[2 + strcspn(c + 2, "\"\n")] == '"')
            c++;
        else if ((closing = *c == '"' ? 1 : opening > 1 ? starts_with(c, "”") : 0) != 0)
            break;
        else if ((unsigned char)*c < ' ' && *c != '\t')
            break;
        text_add_bytes(&text, *c == '\t' ? " " : c, 1);
    }
    lexer->arena->failed |= text.failed;
    const struct token token = {.kind = TOKEN_STRING,
                                .length = (size_t)(c - start) + closing,
                                .text = arena_copy(lexer->arena, text_string(&text))};
    text_free(&text);
    if (!closing && *c && *c != '\n')
        return fail_at(lexer->err, place_at(lexer, lexer->at + token.length),
                       "a text cannot hold a control character");
    if (!closing && lexer->at > 0 && letter_length(start - 1))
        return fail_at(lexer->err, place_at(lexer, lexer->at),
                       "this text is not closed\nFor a second derivative, type two primes: x''");
    if (!closing)
        return fail_at(lexer->err, place_at(lexer, lexer->at),
                       "this text is not closed\nEnd it with \" on the same line.");
    return emit(lexer, token);
}

static kutta_status read_name(struct lexer *lexer)
{
    const char *start = lexer->source->text + lexer->at;
    struct token token = {.kind = TOKEN_NAME};
    for (size_t step = 1; step; token.length += step)
        step = name_character_length(start + token.length);
    token.text = arena_copy_bytes(lexer->arena, start, token.length);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(token.text, words[i].text) == 0)
            token.kind = words[i].kind;
    return emit(lexer, token);
}

static kutta_status refuse_character(const struct lexer *lexer)
{
    static const char *const mends[][2] = {
        {";", "Put each statement on a line of its own, or separate several of a kind by commas."},
        {"{", "Group with round brackets."},
        {"&", "Write `and`."},
        {"|", "Write `or`, or abs(x) for an absolute value."},
        {"!", "Write `not`, or != to compare."},
        {"%", "A comment starts with #; the remainder is mod(a, b)."},
        {"\\", "A line continues by itself after an operator or inside brackets."},
        {".", "A range is written 0 .. 1."},
    };
    const char *text = lexer->source->text + lexer->at;
    const struct place place = place_at(lexer, lexer->at);
    if ((unsigned char)*text < ' ' || *text == 0x7F)
        return fail_at(lexer->err, place, "unexpected control character (code %d)", *text);
    int length = 1;
    while (((unsigned char)text[length] & 0xC0U) == 0x80U)
        length++;
    for (size_t i = 0; i < COUNT_OF(mends); i++)
        if (*text == *mends[i][0])
            return fail_at(lexer->err, place, "unexpected character %c\n%s", *text, mends[i][1]);
    return fail_at(lexer->err, place, "unexpected character %.*s", length, text);
}

static kutta_status read_mark(struct lexer *lexer)
{
    const char *text = lexer->source->text + lexer->at;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const size_t length = starts_with(text, marks[i].text);
        if (length)
            return emit(lexer, (struct token){.kind = marks[i].kind, .length = length});
    }
    const bool is_square = starts_with(text, "²");
    if ((!is_square && !starts_with(text, "³")) || starts_with(text + 2, "²") ||
        starts_with(text + 2, "³"))
        return refuse_character(lexer);
    const kutta_status status = emit(lexer, (struct token){.kind = TOKEN_POWER});
    const struct token power = {.kind = TOKEN_NUMBER, .length = 2, .number = is_square ? 2 : 3};
    return status == KUTTA_OK ? emit(lexer, power) : status;
}

static kutta_status read_token(struct lexer *lexer)
{
    const char *text = lexer->source->text + lexer->at;
    const size_t skipped = *text == '#' ? strcspn(text, "\n") : blank_length(text);
    lexer->at += skipped;
    if (skipped)
        return KUTTA_OK;
    if (*text == '\n')
        return end_line(lexer);
    if (*text == '"' || starts_with(text, "“"))
        return read_string(lexer, *text == '"' ? 1 : strlen("“"));
    if (letter_length(text))
        return read_name(lexer);
    if (!is_digit(*text) && !(*text == '.' && is_digit(text[1])))
        return read_mark(lexer);
    struct token token = {.kind = TOKEN_NUMBER};
    token.length = number_read(text, &token.number);
    if (isinf(token.number))
        return fail_at(lexer->err, place_at(lexer, lexer->at), "this number is too large");
    return emit(lexer, token);
}

kutta_status tokenize(struct arena *arena, const struct source *source, struct token **tokens,
                      kutta_error *err)
{
    struct lexer lexer = {.arena = arena, .source = source, .err = err};
    kutta_status status = KUTTA_OK;
    measure_indent(&lexer);
    while (status == KUTTA_OK && lexer.at < source->length)
        status = read_token(&lexer);
    if (status == KUTTA_OK && lexer.depth) {
        const size_t offset = lexer.open[lexer.depth - 1].offset;
        status =
            fail_at(err, place_at(&lexer, offset), "this %c is never closed", source->text[offset]);
    }
    if (lexer.count) /* a message about the end should show the last statement */
        lexer.at = lexer.tokens[lexer.count - 1].offset + lexer.tokens[lexer.count - 1].length;
    if (status == KUTTA_OK)
        status = emit(&lexer, (struct token){.kind = TOKEN_NEWLINE});
    if (status == KUTTA_OK)
        status = emit(&lexer, (struct token){.kind = TOKEN_END});
    if (status == KUTTA_OK && arena->failed)
        status = fail_memory(err);
    *tokens = lexer.tokens;
    return status;
}
