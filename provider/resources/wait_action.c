/* The propagation_wait action. */
#include "resources/registry.h"

#include "base/duration.h"
#include "resources/wait_config.h"

#define LINE_INTERVAL_MS SECONDS(5)

struct narrator {
    void (*say)(void *listener, const char *line);
    void *listener;
    enum wait_phase phase;
    int64_t next_line_ms;
};

static void narrate(void *argument, const struct wait_progress *progress)
{
    struct narrator *narrator = argument;
    if (progress->phase == narrator->phase && progress->elapsed_ms < narrator->next_line_ms)
        return;
    /* A phase's first line comes before any answer, so its second follows soon. */
    bool is_first = progress->phase != narrator->phase || narrator->next_line_ms == 0;
    narrator->phase = progress->phase;
    narrator->next_line_ms = progress->elapsed_ms + (is_first ? 1 : LINE_INTERVAL_MS);
    SCOPED_ARENA(scratch);
    narrator->say(narrator->listener, wait_progress_line(&scratch, progress));
}

static void invoke_wait(struct operation *operation, void (*say)(void *listener, const char *line),
                        void *listener)
{
    struct wait_spec spec = wait_config_read(operation->config, operation->diags);
    spec.report = narrate;
    spec.listener = &(struct narrator){.say = say, .listener = listener};
    struct wait_result result =
        wait_run(operation->client, operation->context, &spec, operation->diags);
    if (result.outcome == WAIT_READY)
        say(listener, text_format(operation->arena, "ready after %s",
                                  duration_format(operation->arena, result.waited_ms)));
}

const struct action_type wait_action = {.schema = &wait_action_schema, .invoke = invoke_wait};
