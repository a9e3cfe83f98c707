#include "schema/pin.h"

static const struct attribute attributes[] = {
    {.name = "input",
     .type = TYPE_STRING,
     .flags = ATTR_REQUIRED,
     .doc = "The value to pin, typically read from a data source that is put off until apply."},
    {.name = "output",
     .type = TYPE_STRING,
     .flags = ATTR_COMPUTED,
     .doc = "A copy of `input` that stays known while `input` is unknown. It is not sensitive, "
            "even if `input` is, so do not pin a secret."},
    {.name = "id", .type = TYPE_STRING, .flags = ATTR_COMPUTED, .doc = "A random GUID."},
    {0},
};

const struct schema pin_schema = {
    .name = "propagation_pin",
    .block = {.attributes = attributes},
    .doc = "Keeps a string known at plan time while its source is unknown, so that a `scope` or a "
           "`role_definition_id` from a deferred data source does not replace a role assignment in "
           "every apply. It makes no request.\n\n"
           "A change that is known at plan time takes one apply. If the input turns out to have "
           "changed only during an apply, that apply stops with an error before any dependant is "
           "created or updated, and the next one converges. A dependant that was already planned "
           "for replacement may be gone until then. Under `-refresh=false` every change takes "
           "those two applies.",
};
