/* Terraform plans every change a second time during apply, and demands that what was known stays
 * as it was. So an input that is found changed only then cannot reach the output in that apply.
 * The update stores it beside the old output and fails, and that mismatch makes the next plan a
 * replacement. */
#include "schema/pin.h"
#include "base/encoding.h"
#include "resources/notes.h"
#include "resources/registry.h"

static const struct value *new_pin(struct arena *arena, const struct value *input)
{
    struct value *pin = value_map(arena);
    value_put(arena, pin, "id", value_string(arena, guid_random(arena)));
    value_put(arena, pin, "input", input);
    value_put(arena, pin, "output", input);
    return pin;
}

static bool must_replace(const struct operation *operation)
{
    /* Only the plan phase refreshes. Without a refresh this may be the second plan of an update. */
    bool in_plan_phase = note_take(NOTE_PIN_REFRESHED, value_text(operation->prior, "id"));
    const struct value *input = value_get(operation->config, "input");
    const struct value *pinned = value_get(operation->prior, "output");
    if (value_equal(input, pinned))
        return false;
    bool change_recorded = !value_equal(value_get(operation->prior, "input"), pinned);
    return change_recorded || (in_plan_phase && value_is_known(input));
}

static void pin_plan(struct operation *operation, struct plan *plan)
{
    struct arena *arena = operation->arena;
    if (value_is_set(operation->prior)) {
        if (!must_replace(operation))
            return;
        text_list_add(arena, &plan->replace, "output");
    }
    value_put(arena, plan->planned, "id", &value_unknown);
    value_put(arena, plan->planned, "output", value_get(operation->config, "input"));
}

static const struct value *pin_create(struct operation *operation)
{
    return new_pin(operation->arena, value_get(operation->planned, "input"));
}

static const struct value *pin_update(struct operation *operation)
{
    const struct value *planned = operation->planned;
    if (!value_equal(value_get(planned, "input"), value_get(planned, "output")))
        diag_error(operation->diags, path_name(operation->arena, NULL, "input"),
                   "The pinned value has changed: apply again",
                   "This apply was planned with the old output, but the input has turned out to be "
                   "different. Nothing that depends on the pin has been created or updated.\n\n"
                   "The change is now recorded, and the next apply will use the new value.");
    return planned;
}

static const struct value *pin_read(struct operation *operation)
{
    note_leave(NOTE_PIN_REFRESHED, value_text(operation->prior, "id"));
    return operation->prior;
}

static const struct value *pin_import(struct operation *operation, const char *id)
{
    return new_pin(operation->arena, value_string(operation->arena, id));
}

const struct resource_type pin_resource = {
    .schema = &pin_schema,
    .plan = pin_plan,
    .create = pin_create,
    .update = pin_update,
    .read = pin_read,
    .import = pin_import,
};
