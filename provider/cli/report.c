#include "cli/report.h"

#include "base/duration.h"
#include "base/json.h"
#include "cli/arguments.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const outcome_names[] = {
    [WAIT_READY] = "ready",
    [WAIT_TIMED_OUT] = "timed_out",
    [WAIT_FAILED] = "failed",
    [WAIT_INTERRUPTED] = "interrupted",
};

void report_diagnostics(const struct diags *diags)
{
    for (size_t i = 0; i < diags->count; i++) {
        const struct diag *diag = &diags->items[i];
        const char *option = arguments_option_at(diag->at);
        fprintf(stderr, "%s: %s%s\n%s\n", diag->severity == SEVERITY_ERROR ? "Error" : "Warning",
                diag->summary, option ? text_format(diags->arena, " (%s)", option) : "",
                diag->detail);
    }
}

void report_ready(const struct wait_result *result, size_t count)
{
    SCOPED_ARENA(arena);
    printf("Ready after %s.\n", duration_format(&arena, result->waited_ms));
    for (size_t i = 0; i < count; i++) {
        const struct evidence *evidence = &result->evidence[i];
        printf("  %s: %s, missed %" PRId64 " of %" PRId64 "\n", evidence->check,
               strength_name(evidence->strength), evidence->misses, evidence->samples);
    }
}

static cJSON *evidence_json(const struct evidence *evidence)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "check", evidence->check);
    cJSON_AddStringToObject(json, "strength", strength_name(evidence->strength));
    cJSON_AddNumberToObject(json, "samples", (double)evidence->samples);
    cJSON_AddNumberToObject(json, "misses", (double)evidence->misses);
    return json;
}

static cJSON *diagnostic_json(const struct diag *diag)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "severity",
                            diag->severity == SEVERITY_ERROR ? "error" : "warning");
    cJSON_AddStringToObject(json, "summary", diag->summary);
    cJSON_AddStringToObject(json, "detail", diag->detail);
    return json;
}

void report_json(const struct wait_result *result, size_t count, const struct diags *diags)
{
    SCOPED_ARENA(arena);
    cJSON *json = json_own(&arena, cJSON_CreateObject());
    cJSON_AddStringToObject(json, "outcome", outcome_names[result->outcome]);
    cJSON_AddNumberToObject(json, "waited_seconds", (double)result->waited_ms / 1000);

    cJSON *evidence = cJSON_AddArrayToObject(json, "evidence");
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(evidence, evidence_json(&result->evidence[i]));

    cJSON *diagnostics = cJSON_AddArrayToObject(json, "diagnostics");
    for (size_t i = 0; i < diags->count; i++)
        cJSON_AddItemToArray(diagnostics, diagnostic_json(&diags->items[i]));

    puts(json_print(&arena, json));
}
