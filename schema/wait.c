/* propagation_wait, as a resource and as an action. */
#include "schema/wait.h"

#include "base/limits.h"
#include "client/checks/ids.h"
#include "schema/dns.h"
#include "schema/http.h"
#include "schema/permission.h"
#include "schema/properties.h"
#include "schema/sign_in.h"

#include <math.h>

#define MOST_CONSECUTIVE_SUCCESSES 100000

static const char *id_problem(struct arena *arena, const struct value *value, enum id_goal goal)
{
    const char *problem = NULL;
    return check_from_id(arena, value->string, goal, &problem) ? NULL : problem;
}

static const char *validate_id(struct arena *arena, const struct value *value)
{
    return id_problem(arena, value, ID_PRESENT);
}

static const char *validate_absent_id(struct arena *arena, const struct value *value)
{
    return id_problem(arena, value, ID_ABSENT);
}

static const char *validate_on_timeout(struct arena *arena, const struct value *value)
{
    const char *choice = text_trim(arena, value->string);
    return text_equal_fold(choice, "fail") || text_equal_fold(choice, "warn")
               ? NULL
               : "It must be \"fail\" or \"warn\".";
}

static const char *validate_successes(struct arena *arena, const struct value *value)
{
    double count = value->number;
    if (count >= 1 && count <= MOST_CONSECUTIVE_SUCCESSES && count == floor(count))
        return NULL;
    return text_format(arena, "It must be a whole number from 1 to %d.",
                       MOST_CONSECUTIVE_SUCCESSES);
}

static void validate_check_count(const struct value *config, const struct path *at,
                                 struct diags *diags)
{
    size_t count = 0;
    FOR_EACH_ATTRIBUTE(attribute, &wait_schema.block)
        count += wait_attribute_is_check(attribute) ? value_get(config, attribute->name)->count : 0;
    if (count > LIMIT_CHECKS)
        diag_error(diags, at, "Too many checks",
                   "This wait has %d checks, and the limit is %d. Split it into several.",
                   (int)count, LIMIT_CHECKS);
}

#define CHECK_BLOCK(block_name, text)                                                              \
    {                                                                                              \
        .name = #block_name, .type = TYPE_BLOCK_LIST, .flags = ATTR_REPLACES,                      \
        .block = &block_name##_block, .doc = (text)                                                \
    }

#define DURATION(attribute_name, check, text)                                                      \
    {                                                                                              \
        .name = (attribute_name), .type = TYPE_STRING, .flags = ATTR_OPTIONAL,                     \
        .validate = (check), .doc = (text)                                                         \
    }

static const struct attribute evidence_attributes[] = {
    {.name = "check", .type = TYPE_STRING, .doc = "What was checked."},
    {.name = "strength",
     .type = TYPE_STRING,
     .doc = "`direct`, `indirect`, or `none` after a tolerated timeout."},
    {.name = "samples", .type = TYPE_NUMBER, .doc = "How many samples were answered."},
    {.name = "misses", .type = TYPE_NUMBER, .doc = "How many of those said \"not yet\"."},
    {0},
};

static const struct block evidence_block = {.attributes = evidence_attributes};

/* The action stores nothing, so it takes only what follows the first RESOURCE_ONLY_COUNT rows. */
#define RESOURCE_ONLY_COUNT 6

static const struct attribute attributes[] = {
    {.name = "id",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "A value that is new each time the resource is created."},
    {.name = "completed_at",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "When the wait ended, as an RFC 3339 time."},
    {.name = "waited_seconds",
     .type = TYPE_NUMBER,
     .flags = ATTR_COMPUTED,
     .doc = "How long the wait took, holds and margins included."},
    {.name = "evidence",
     .type = TYPE_OBJECT_LIST,
     .flags = ATTR_COMPUTED,
     .block = &evidence_block,
     .doc = "For each check: `check`, its name; `strength`, which is `direct`, `indirect`, or "
            "`none` after a tolerated timeout; `samples`, the answers that it got; and `misses`, "
            "how many of those said \"not yet\"."},
    {.name = "triggers",
     .type = TYPE_STRING_MAP,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .doc = "Values whose change makes it wait again. Read one back from here to pass it through "
            "the wait."},
    DURATION("defer_destroy", validate_duration, "How long to hold on destroy."),

    [RESOURCE_ONLY_COUNT] = {.name = "ids",
                             .type = TYPE_STRING_SET,
                             .flags = ATTR_OPTIONAL | ATTR_REPLACES,
                             .validate = validate_id,
                             .doc = "IDs or URLs that must be usable, exactly as azuread and "
                                    "azurerm print them. The form of each decides how it is "
                                    "checked."},
    {.name = "absent_ids",
     .type = TYPE_STRING_SET,
     .flags = ATTR_OPTIONAL | ATTR_REPLACES,
     .validate = validate_absent_id,
     .doc = "IDs that must be gone, for example before a name is used again."},
    CHECK_BLOCK(sign_in, "Holds when the credential gets a new token. It needs no login of the "
                         "provider's own and no Graph permission."),
    CHECK_BLOCK(permission, "Holds when the permissions of the provider's own identity cover the "
                            "actions. Deny assignments and conditions are not taken into account."),
    CHECK_BLOCK(properties, "Holds when the object has the given values and fields. This is how to "
                            "wait for an update."),
    CHECK_BLOCK(http, "Holds when the reply matches. It needs no Azure account, and is never sent "
                      "an Azure token."),
    CHECK_BLOCK(dns, "Holds when the name resolves, and only into the addresses given. It needs no "
                     "Azure account."),
    DURATION("defer_start", validate_duration, "How long to hold before the first probe."),
    DURATION("defer_completion", validate_duration,
             "How long to hold after the checks pass. With no checks, it is a plain delay."),
    DURATION("timeout", validate_timeout,
             "How long the checks may take. Holds and margins do not count against it. Default "
             "`30m`."),
    {.name = "on_timeout",
     .type = TYPE_STRING,
     .flags = ATTR_OPTIONAL,
     .validate = validate_on_timeout,
     .doc = "`fail` (the default), or `warn` to carry on with the holds and then complete."},
    {.name = "consecutive_successes",
     .type = TYPE_NUMBER,
     .flags = ATTR_OPTIONAL,
     .validate = validate_successes,
     .doc = "Replaces the stopping rule by a plain count of successes in a row, one sample a "
            "second."},
    DURATION("indirect_margin", validate_duration,
             "Replaces every default margin that is held when the evidence is indirect."),
    {0},
};

bool wait_attribute_is_check(const struct attribute *attribute)
{
    return attribute->type == TYPE_BLOCK_LIST || attribute->validate == validate_id ||
           attribute->validate == validate_absent_id;
}

const struct schema wait_schema = {
    .name = "propagation_wait",
    .block = {.attributes = attributes, .validate = validate_check_count},
    .doc = "Completes when new Azure objects are really usable, so that whatever depends on it "
           "does not fail on replication lag. It only reads.",
};

const struct schema wait_action_schema = {
    .name = "propagation_wait",
    .block = {.attributes = attributes + RESOURCE_ONLY_COUNT, .validate = validate_check_count},
    .doc = "Runs the checks and holds of the `propagation_wait` resource from another resource's "
           "`action_trigger`, with live progress. It needs Terraform 1.14 or later.",
};

static const struct attribute time_sleep_attributes[] = {
    {.name = "id", .type = TYPE_STRING},
    {.name = "create_duration", .type = TYPE_STRING},
    {.name = "destroy_duration", .type = TYPE_STRING},
    {.name = "triggers", .type = TYPE_STRING_MAP},
    {0},
};

const struct schema time_sleep_schema = {.name = "time_sleep",
                                         .block = {.attributes = time_sleep_attributes}};
