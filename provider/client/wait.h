/* The one wait loop, behind the resources, the action and the command. */
#pragma once

#include "client/check.h"

enum strength { STRENGTH_NONE, STRENGTH_INDIRECT, STRENGTH_DIRECT };

/* Where one check stands. */
struct evidence {
    const char *check;
    enum strength strength; /* none until it has passed */
    int64_t samples;        /* answers; "no answer" is not one */
    int64_t misses;
    struct finding last;        /* the latest answer, or the latest failure to get one */
    const struct value *detail; /* see struct observation; NULL in progress reports */
};

enum wait_phase { PHASE_DEFER_START, PHASE_CHECKS, PHASE_MARGIN, PHASE_DEFER_COMPLETION };

struct wait_progress {
    enum wait_phase phase;
    int64_t elapsed_ms;
    int64_t remaining_ms; /* of the hold, or until the timeout */
    const struct evidence *evidence;
    size_t count;
};

struct wait_spec {
    const struct check **checks;
    size_t count;
    int64_t defer_start_ms, defer_completion_ms;
    int64_t timeout_ms;
    bool tolerate_timeout;
    int consecutive_successes; /* 0 for the stopping rule */
    bool overrides_margin;
    int64_t margin_ms;
    /* Optional. Called on the waiting thread as each phase starts, and then once a second. */
    void (*report)(void *listener, const struct wait_progress *progress);
    void *listener;
};

enum wait_outcome { WAIT_READY, WAIT_TIMED_OUT, WAIT_FAILED, WAIT_INTERRUPTED };

struct wait_result {
    enum wait_outcome outcome;
    int64_t waited_ms;
    struct evidence *evidence; /* one for each check, in the arena of `diags` */
};

/* Blocks. Every outcome but "ready" adds an error, or for a tolerated timeout a warning. */
struct wait_result wait_run(struct client *client, struct context *context,
                            const struct wait_spec *spec, struct diags *diags);

const char *strength_name(enum strength strength);

/* One line: the time spent, and what is held or pending with its last answer. */
const char *wait_progress_line(struct arena *arena, const struct wait_progress *progress);
