/* Runs the program $KUTTA as a user would. */
#ifndef KUTTA_TESTS_COMMAND_H
#define KUTTA_TESTS_COMMAND_H

#include "base/table.h"
#include "tap.h"

/* The strings last until the test ends. */
struct outcome {
    int status; /* the exit status, or 128 plus the signal that ended it */
    const char *out, *err;
};

/* The formatted arguments are split at spaces, except within double quotes. No shell runs. */
struct outcome kutta(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, with standard output going to an open file descriptor. */
struct outcome kutta_into(int descriptor, const char *arguments);

/* Checks the exit status, and shows standard error if it is another. */
bool check_status(struct outcome outcome, int status);

/* Checks for exit status 2, no output, and `part` in the message. */
bool check_refused(struct outcome outcome, const char *part);

/* A file's contents, or "" after a failed check. */
const char *file_text(const char *path);

/* CSV with a header row, as a table that lasts until the test ends and must not be freed. */
struct table csv_table(const char *csv);

/* Runs the program, checks that it succeeds, and gives the CSV that it printed. */
struct table kutta_table(const char *format, ...) PRINTF_LIKE(1, 2);

/* A cell by its column's name; a negative row counts from the end. NAN or "" if there is none. */
double cell(const struct table *table, long row, const char *column);
const char *cell_text(const struct table *table, long row, const char *column);

#endif
