#include "job/progress.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_CELLS = 24, USUAL_COLUMNS = 80 };

static const double redraw_seconds = 0.1;

double progress_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct progress progress_start(uint64_t first, uint64_t total)
{
    return (struct progress){.first = first,
                             .total = total,
                             .started = progress_clock(),
                             .drawn = -INFINITY,
                             .has_terminal = isatty(STDERR_FILENO)};
}

static void add_time_left(struct text *line, double seconds)
{
    if (seconds < 100)
        text_printf(line, ", %.0f s left", ceil(seconds));
    else if (seconds < 6000)
        text_printf(line, ", %.0f min left", seconds / 60);
    else
        text_printf(line, ", %.1f h left", seconds / 3600);
}

void progress_show(struct progress *progress, uint64_t done)
{
    if (!progress->has_terminal)
        return;
    const double now = progress_clock();
    if (now - progress->drawn < redraw_seconds)
        return;
    const double part = (double)done / (double)progress->total;
    struct text line = {0};
    text_add_char(&line, '[');
    for (int i = 0; i < BAR_CELLS; i++)
        text_add_char(&line, i + 1 <= part * BAR_CELLS ? '#' : '.');
    text_printf(&line, "] %.0f%%, %" PRIu64 " of %" PRIu64, floor(100 * part), done,
                progress->total);
    if (done > progress->first)
        add_time_left(&line, (now - progress->started) * (double)(progress->total - done) /
                                 (double)(done - progress->first));
    struct winsize window;
    const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
    fprintf(stderr, "\r%.*s\033[K", (has_width ? window.ws_col : USUAL_COLUMNS) - 1,
            text_string(&line));
    text_free(&line);
    progress->drawn = now;
    progress->is_shown = true;
}

void progress_erase(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
