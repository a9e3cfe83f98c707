/* The life of a resource, call by call. */
#include "protocol/calls.h"

#include "protocol/codec.h"
#include "protocol/planner.h"

#include <inttypes.h>

static const struct resource_type *find_type(struct operation *operation, const char *name)
{
    for (const struct resource_type *const *type = resource_types; *type; type++)
        if (text_equal((*type)->schema->name, name))
            return *type;
    diag_error(operation->diags, NULL, "Unknown resource type", "This provider has no \"%s\".",
               name);
    return NULL;
}

/* A client that does not know write-only attributes would store their values. */
static void refuse_write_only(const struct block *block, const struct value *config,
                              const struct path *at, struct diags *diags)
{
    FOR_EACH_ATTRIBUTE(attribute, block) {
        const struct value *value = value_get(config, attribute->name);
        if ((attribute->flags & ATTR_WRITE_ONLY) && value->kind == VALUE_STRING)
            diag_invalid(diags, at, attribute->name,
                         "Write-only arguments need Terraform or OpenTofu 1.11 or later.");
        for (size_t i = 0; attribute->block && i < value->count; i++)
            refuse_write_only(
                attribute->block, value->items[i].value,
                path_index(diags->arena, path_name(diags->arena, at, attribute->name), i), diags);
    }
}

void *call_validate_resource(struct call *call, const void *message)
{
    const Tfplugin6__ValidateResourceRequest *request = message;
    struct operation *operation = &call->operation;
    const struct resource_type *type = find_type(operation, request->type_name);
    bool knows_write_only =
        request->client_capabilities && request->client_capabilities->write_only_attributes_allowed;
    if (type && call_read_config(operation, type->schema, request->config) && !knows_write_only)
        refuse_write_only(&type->schema->block, operation->config, NULL, operation->diags);
    return WIRE_NEW(operation->arena, Verdict, verdict);
}

static const struct value *open_state(const struct schema *schema, int64_t version,
                                      const Tfplugin6__RawState *state, struct diags *diags)
{
    if (version > schema->version) {
        diag_error(diags, NULL, "The state is from a newer provider",
                   "This %s was stored with schema version %" PRId64 ", and this provider reads up "
                   "to version %" PRId64 ". Upgrade the provider. The state was left as it is.",
                   schema->name, version, schema->version);
        return &value_null;
    }
    ProtobufCBinaryData json = state ? state->json : (ProtobufCBinaryData){0};
    return codec_read_json(&schema->block, wire_read_text(diags->arena, json), json.len, diags);
}

void *call_upgrade_state(struct call *call, const void *message)
{
    const Tfplugin6__UpgradeRequest *request = message;
    struct operation *operation = &call->operation;
    Tfplugin6__UpgradeResponse *response =
        WIRE_NEW(operation->arena, UpgradeResponse, upgrade_response);
    const struct resource_type *type = find_type(operation, request->type_name);
    if (type)
        response->upgraded_state = wire_value(
            operation->arena, type->schema,
            open_state(type->schema, request->version, request->raw_state, operation->diags));
    return response;
}

void *call_read_resource(struct call *call, const void *message)
{
    const Tfplugin6__ReadRequest *request = message;
    struct operation *operation = &call->operation;
    Tfplugin6__ReadResponse *response = WIRE_NEW(operation->arena, ReadResponse, read_response);
    response->new_state = request->current_state;
    response->private_data = request->private_data;
    const struct resource_type *type = find_type(operation, request->type_name);
    if (!type || !type->read)
        return response;

    operation->prior = wire_read_value(type->schema, request->current_state, operation->diags);
    operation->private_text = wire_read_text(operation->arena, request->private_data);
    if (operation->prior->kind != VALUE_MAP)
        return response;
    response->new_state = wire_value(operation->arena, type->schema, type->read(operation));
    response->private_data = wire_text(operation->private_text);
    return response;
}

void *call_plan_resource(struct call *call, const void *message)
{
    const Tfplugin6__PlanRequest *request = message;
    struct operation *operation = &call->operation;
    struct arena *arena = operation->arena;
    Tfplugin6__PlanResponse *response = WIRE_NEW(arena, PlanResponse, plan_response);
    const struct resource_type *type = find_type(operation, request->type_name);
    if (!type)
        return response;

    operation->prior = wire_read_value(type->schema, request->prior_state, operation->diags);
    operation->private_text = wire_read_text(arena, request->prior_private);
    if (!call_read_config(operation, type->schema, request->config))
        return response;

    struct plan plan = planner_plan(type, operation);
    response->planned_state = wire_value(arena, type->schema, plan.planned);
    response->planned_private = wire_text(operation->private_text);
    response->n_requires_replace = plan.replace.count;
    response->requires_replace = ARENA_ARRAY(arena, Tfplugin6__AttributePath *, plan.replace.count);
    for (size_t i = 0; i < plan.replace.count; i++)
        response->requires_replace[i] =
            wire_path(arena, path_name(arena, NULL, plan.replace.items[i]));
    return response;
}

static const struct value *apply(const struct resource_type *type, struct operation *operation,
                                 const Tfplugin6__DynamicValue *config)
{
    if (!value_is_set(operation->planned)) {
        if (type->destroy)
            type->destroy(operation);
        return diags_failed(operation->diags) ? operation->prior : &value_null;
    }
    if (!call_read_known_config(operation, type->schema, config))
        return operation->prior;
    if (!value_is_set(operation->prior))
        return type->create(operation);
    return type->update ? type->update(operation) : operation->planned;
}

void *call_apply_resource(struct call *call, const void *message)
{
    const Tfplugin6__ApplyRequest *request = message;
    struct operation *operation = &call->operation;
    Tfplugin6__ApplyResponse *response = WIRE_NEW(operation->arena, ApplyResponse, apply_response);
    response->new_state = request->prior_state;
    const struct resource_type *type = find_type(operation, request->type_name);
    if (!type)
        return response;

    operation->prior = wire_read_value(type->schema, request->prior_state, operation->diags);
    operation->planned = wire_read_value(type->schema, request->planned_state, operation->diags);
    operation->private_text = wire_read_text(operation->arena, request->planned_private);
    if (diags_failed(operation->diags))
        return response;
    response->new_state =
        wire_value(operation->arena, type->schema, apply(type, operation, request->config));
    response->private_data = wire_text(operation->private_text);
    return response;
}

void *call_import_resource(struct call *call, const void *message)
{
    const Tfplugin6__ImportRequest *request = message;
    struct operation *operation = &call->operation;
    struct arena *arena = operation->arena;
    Tfplugin6__ImportResponse *response = WIRE_NEW(arena, ImportResponse, import_response);
    const struct resource_type *type = find_type(operation, request->type_name);
    if (type && !type->import)
        diag_error(operation->diags, NULL, "This resource cannot be imported",
                   "A %s stands for nothing in Azure. Let Terraform create it.",
                   type->schema->name);
    if (!type || !type->import)
        return response;

    const struct value *state = type->import(operation, request->id);
    if (diags_failed(operation->diags))
        return response;
    Tfplugin6__ImportedResource *imported = WIRE_NEW(arena, ImportedResource, imported_resource);
    imported->type_name = request->type_name;
    imported->state = wire_value(arena, type->schema, state);
    imported->private_data = wire_text(operation->private_text);
    response->imported_resources = ARENA_NEW(arena, Tfplugin6__ImportedResource *);
    response->imported_resources[response->n_imported_resources++] = imported;
    return response;
}

void *call_move_resource(struct call *call, const void *message)
{
    const Tfplugin6__MoveRequest *request = message;
    struct operation *operation = &call->operation;
    Tfplugin6__MoveResponse *response = WIRE_NEW(operation->arena, MoveResponse, move_response);
    const struct resource_type *type = find_type(operation, request->target_type_name);
    if (!type)
        return response;
    if (!type->moves_from || !text_equal(type->moves_from->name, request->source_type_name)) {
        diag_error(operation->diags, NULL, "This move is not supported",
                   "A %s cannot become a %s. Remove the moved block, and let Terraform destroy the "
                   "one and create the other.",
                   request->source_type_name, type->schema->name);
        return response;
    }
    const struct value *source = open_state(type->moves_from, request->source_schema_version,
                                            request->source_state, operation->diags);
    if (!diags_failed(operation->diags))
        response->target_state =
            wire_value(operation->arena, type->schema, type->move(operation, source));
    return response;
}
