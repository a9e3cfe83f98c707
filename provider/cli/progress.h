/* A wait's progress on standard error: redrawn in place on a terminal, plain lines elsewhere. */
#pragma once

#include "client/wait.h"

struct progress_display {
    bool live;
    int lines_drawn;

    /* As of the latest plain line. */
    bool has_spoken;
    enum wait_phase phase;
    size_t pending;
    int64_t elapsed_ms;
};

struct progress_display progress_display_open(void);

/* For wait_spec.report, with the display as its listener. */
void progress_display_report(void *listener, const struct wait_progress *progress);

/* Takes back what was drawn on a terminal. */
void progress_display_clear(struct progress_display *display);
