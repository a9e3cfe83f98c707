#include "cli/progress.h"

#include "base/duration.h"
#include "base/os.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLAIN_INTERVAL_MS = 10000,
    /* Lines that scroll off the screen cannot be taken back. */
    MOST_CHECKS_DRAWN = 6,
    NARROWEST_COLUMNS = 20,
};

struct progress_display progress_display_open(void)
{
    bool live = os_stderr_is_terminal() && !text_equal(getenv("TERM"), "dumb");
    return (struct progress_display){.live = live};
}

static size_t count_pending(const struct wait_progress *progress)
{
    size_t pending = 0;
    for (size_t i = 0; i < progress->count; i++)
        pending += progress->evidence[i].strength == STRENGTH_NONE;
    return pending;
}

static void print_plain(struct progress_display *display, struct arena *arena,
                        const struct wait_progress *progress)
{
    size_t pending = count_pending(progress);
    if (display->has_spoken && progress->phase == display->phase && pending == display->pending &&
        progress->elapsed_ms - display->elapsed_ms < PLAIN_INTERVAL_MS)
        return;
    *display = (struct progress_display){.has_spoken = true,
                                         .phase = progress->phase,
                                         .pending = pending,
                                         .elapsed_ms = progress->elapsed_ms};
    fprintf(stderr, "%s\n", wait_progress_line(arena, progress));
}

/* An ID's end tells it from its neighbours, so the middle goes. */
static const char *shorten_middle(struct arena *arena, const char *text, size_t width)
{
    size_t size = strlen(text);
    if (size <= width)
        return text;
    int head = (int)width / 4;
    return text_format(arena, "%.*s...%s", head, text, text + size - (width - head - 3));
}

static const char *describe_standing(struct arena *arena, const struct evidence *evidence)
{
    const char *last = "no answer yet";
    if (evidence->samples > 0 && evidence->last.answer == ANSWER_YES)
        last = "holds, confirming";
    else if (evidence->last.answer != ANSWER_YES)
        last = finding_describe(arena, evidence->last);
    return text_format(arena, "    missed %" PRId64 " of %" PRId64 ": %s", evidence->misses,
                       evidence->samples, last);
}

static struct text_list compose(struct arena *arena, const struct wait_progress *progress,
                                size_t width)
{
    struct text_list lines = {0};
    if (progress->phase != PHASE_CHECKS) {
        text_list_add(arena, &lines, wait_progress_line(arena, progress));
        return lines;
    }

    size_t pending = count_pending(progress);
    text_list_add(arena, &lines,
                  text_format(arena, "%zu of %zu checks passed after %s (timeout in %s)",
                              progress->count - pending, progress->count,
                              duration_format(arena, progress->elapsed_ms),
                              duration_format(arena, progress->remaining_ms)));
    size_t drawn = 0;
    for (size_t i = 0; i < progress->count && drawn < MOST_CHECKS_DRAWN; i++) {
        const struct evidence *evidence = &progress->evidence[i];
        if (evidence->strength != STRENGTH_NONE)
            continue;
        const char *name = shorten_middle(arena, evidence->check, width - 2);
        text_list_add(arena, &lines, text_format(arena, "  %s", name));
        text_list_add(arena, &lines, describe_standing(arena, evidence));
        drawn++;
    }
    if (pending > drawn)
        text_list_add(arena, &lines, text_format(arena, "  and %zu more", pending - drawn));
    return lines;
}

static const char *erasure(struct arena *arena, const struct progress_display *display)
{
    return display->lines_drawn ? text_format(arena, "\r\033[%dA\033[J", display->lines_drawn) : "";
}

static void draw(struct progress_display *display, struct arena *arena,
                 const struct wait_progress *progress)
{
    /* No line may wrap, or the count of lines to erase would be wrong. A character is never wider
     * than its bytes are many, and 4 columns are kept for "..." and the cursor. */
    int columns = os_terminal_columns();
    size_t width = (size_t)(columns < NARROWEST_COLUMNS ? NARROWEST_COLUMNS : columns) - 4;
    struct text_list lines = compose(arena, progress, width);
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = text_printable(arena, lines.items[i], width);

    fputs(text_format(arena, "%s%s\n", erasure(arena, display), text_join(arena, lines, "\n")),
          stderr);
    display->lines_drawn = (int)lines.count;
}

void progress_display_report(void *listener, const struct wait_progress *progress)
{
    struct progress_display *display = listener;
    SCOPED_ARENA(arena);
    if (display->live)
        draw(display, &arena, progress);
    else
        print_plain(display, &arena, progress);
}

void progress_display_clear(struct progress_display *display)
{
    SCOPED_ARENA(arena);
    fputs(erasure(&arena, display), stderr);
    display->lines_drawn = 0;
}
