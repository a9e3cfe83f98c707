/* Runs the resources' own code without Terraform, so that thousands of runs fit in one process
 * under the leak checker. The network is real, but every pause is skipped. Each line of input is a
 * run, and each line of output what it came to; harness/torture.py is the other end. */
#include "base/duration.h"
#include "base/json.h"
#include "base/os.h"
#include "client/http.h"
#include "protocol/codec.h"
#include "protocol/planner.h"
#include "resources/registry.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_SKIP_MS MINUTES(10)
#define STALL_TIMEOUT_MS 500

static _Atomic int64_t skipped_ms;
static atomic_int in_flight;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct run {
    struct context *context;
    const char *header; /* tells its requests from late ones of the run before */
    int exchanges;
    int most_exchanges; /* one more cancels the run */
    const char *stalls; /* the end of the URL that will get no reply, once */
} run;

typeof(os_monotonic_ms) real_clock __asm__("__real_os_monotonic_ms");
typeof(os_monotonic_ms) skipping_clock __asm__("__wrap_os_monotonic_ms");
typeof(os_cond_wait_ms) skipping_wait __asm__("__wrap_os_cond_wait_ms");
typeof(http_send) real_send __asm__("__real_http_send");
typeof(http_send) counted_send __asm__("__wrap_http_send");

int64_t skipping_clock(void)
{
    return real_clock() + skipped_ms;
}

/* A pause is skipped once the network has been idle for a moment. The caller loops. */
void skipping_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t duration_ms)
{
    bool skips = duration_ms <= LONGEST_SKIP_MS;
    int64_t end_ms = skipping_clock() + duration_ms;
    int64_t until_ms = real_clock() + (skips ? 3 : duration_ms);
    struct timespec until = {.tv_sec = until_ms / 1000, .tv_nsec = until_ms % 1000 * 1000000};
    if (pthread_cond_timedwait(cond, mutex, &until) != 0 && in_flight == 0 &&
        end_ms > skipping_clock())
        skipped_ms += end_ms - skipping_clock();
}

struct http_reply counted_send(struct context *context, struct arena *arena,
                               const struct http_request *request)
{
    struct http_request sent = *request;
    sent.headers = (struct text_list){0};
    for (size_t i = 0; i < request->headers.count; i++)
        text_list_add(arena, &sent.headers, request->headers.items[i]);

    pthread_mutex_lock(&lock);
    text_list_add(arena, &sent.headers, run.header);
    if (++run.exchanges > run.most_exchanges)
        context_cancel(run.context);
    if (text_ends_fold(request->url, run.stalls)) {
        sent.timeout_ms = STALL_TIMEOUT_MS;
        run.stalls = NULL;
    }
    pthread_mutex_unlock(&lock);

    in_flight++;
    struct http_reply reply = real_send(context, arena, &sent);
    in_flight--;
    return reply;
}

static void set_run(struct run next)
{
    pthread_mutex_lock(&lock);
    run = next;
    pthread_mutex_unlock(&lock);
}

static void cancel_run(void)
{
    pthread_mutex_lock(&lock);
    if (run.context)
        context_cancel(run.context);
    pthread_mutex_unlock(&lock);
}

/* Only the known strings. */
static cJSON *state_to_json(const struct value *state)
{
    cJSON *json = value_is_set(state) ? cJSON_CreateObject() : cJSON_CreateNull();
    for (size_t i = 0; i < state->count; i++)
        if (state->items[i].value->string)
            cJSON_AddStringToObject(json, state->items[i].key, state->items[i].value->string);
    return json;
}

static const struct value *perform(struct operation *operation, const char *step, const char *text)
{
    const struct resource_type *type =
        text_equal(step, "wait") ? &wait_resource : &stable_principal_resource;
    const struct value *value =
        codec_read_json(&type->schema->block, text, strlen(text), operation->diags);
    if (text_equal(step, "refresh")) {
        operation->prior = value;
        return type->read(operation);
    }
    operation->config = value;
    schema_validate(type->schema, value, operation->diags);
    if (diags_failed(operation->diags))
        return &value_null;
    if (text_equal(step, "plan"))
        return planner_plan(type, operation).planned;
    /* Without the resource's own plan, whose lookup would meet each fault first. */
    operation->planned =
        planner_plan(&(struct resource_type){.schema = type->schema}, operation).planned;
    return type->create(operation);
}

static void answer(struct arena *arena, const cJSON *order, struct client *client)
{
    SCOPED_CONTEXT(context, NULL, NO_DEADLINE);
    struct diags diags = {.arena = arena};
    struct operation operation = {.arena = arena,
                                  .context = context,
                                  .client = client,
                                  .diags = &diags,
                                  .prior = &value_null};
    set_run((struct run){.context = context,
                         .header = json_text(order, "header"),
                         .most_exchanges = json_at(order, "most_exchanges")->valueint,
                         .stalls = json_text(order, "stalls")});
    const struct value *state =
        perform(&operation, json_text(order, "step"), json_print(arena, json_at(order, "value")));
    set_run((struct run){0});

    cJSON *outcome = json_own(arena, cJSON_CreateObject());
    cJSON_AddItemToObject(outcome, "state", state_to_json(state));
    cJSON *errors = cJSON_AddArrayToObject(outcome, "errors");
    for (size_t i = 0; i < diags.count; i++)
        if (diags.items[i].severity == SEVERITY_ERROR)
            cJSON_AddItemToArray(errors, cJSON_CreateString(diags.items[i].detail));
    puts(json_print(arena, outcome));
    fflush(stdout);
}

int main(void)
{
    os_init("the driver crashed\n");
    os_on_interrupt(cancel_run);
    struct client *client = client_new(&value_null);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        SCOPED_ARENA(arena);
        const cJSON *order = json_parse(&arena, line, strlen(line));
        if (cJSON_IsTrue(json_at(order, "new_client"))) {
            client_free(client);
            client = client_new(&value_null);
        }
        answer(&arena, order, client);
    }
    client_free(client);
    free(line);
    return 0;
}
