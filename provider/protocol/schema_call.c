/* GetProviderSchema: the attribute tables as messages. */
#include "protocol/calls.h"

static const char *type_json(struct arena *arena, const struct attribute *attribute)
{
    static const char *const plain[] = {
        [TYPE_STRING] = "\"string\"",
        [TYPE_NUMBER] = "\"number\"",
        [TYPE_BOOL] = "\"bool\"",
        [TYPE_STRING_SET] = "[\"set\",\"string\"]",
        [TYPE_STRING_LIST] = "[\"list\",\"string\"]",
        [TYPE_NUMBER_SET] = "[\"set\",\"number\"]",
        [TYPE_STRING_MAP] = "[\"map\",\"string\"]",
    };
    if (!attribute->block)
        return plain[attribute->type];
    struct text_list fields = {0};
    FOR_EACH_ATTRIBUTE(field, attribute->block)
        text_list_add(arena, &fields,
                      text_format(arena, "\"%s\":%s", field->name, type_json(arena, field)));
    return text_format(arena, "[\"list\",[\"object\",{%s}]]", text_join(arena, fields, ","));
}

static Tfplugin6__Attribute *attribute_message(struct arena *arena,
                                               const struct attribute *attribute)
{
    Tfplugin6__Attribute *message = WIRE_NEW(arena, Attribute, attribute);
    message->name = (char *)attribute->name;
    message->type = wire_text(type_json(arena, attribute));
    message->description = (char *)attribute->doc;
    message->description_kind = TFPLUGIN6__STRING_KIND__MARKDOWN;
    message->required = (attribute->flags & ATTR_REQUIRED) != 0;
    message->optional = (attribute->flags & ATTR_OPTIONAL) != 0;
    message->computed = (attribute->flags & ATTR_COMPUTED) != 0;
    message->sensitive = (attribute->flags & ATTR_SENSITIVE) != 0;
    message->write_only = (attribute->flags & ATTR_WRITE_ONLY) != 0;
    return message;
}

#define APPEND(arena, message, field, item)                                                        \
    do {                                                                                           \
        (message)->field =                                                                         \
            arena_grow(arena, (message)->field, (message)->n_##field, sizeof(void *));             \
        (message)->field[(message)->n_##field++] = (item);                                         \
    } while (0)

static Tfplugin6__Block *block_message(struct arena *arena, const struct block *block,
                                       const char *doc)
{
    Tfplugin6__Block *message = WIRE_NEW(arena, Block, block);
    message->description = (char *)doc;
    message->description_kind = TFPLUGIN6__STRING_KIND__MARKDOWN;
    FOR_EACH_ATTRIBUTE(attribute, block) {
        if (attribute->type != TYPE_BLOCK_LIST) {
            APPEND(arena, message, attributes, attribute_message(arena, attribute));
            continue;
        }
        Tfplugin6__NestedBlock *nested = WIRE_NEW(arena, NestedBlock, nested_block);
        nested->type_name = (char *)attribute->name;
        nested->block = block_message(arena, attribute->block, attribute->doc);
        nested->nesting = TFPLUGIN6__NESTING__LIST;
        APPEND(arena, message, block_types, nested);
    }
    return message;
}

static Tfplugin6__Schema *schema_message(struct arena *arena, const struct schema *schema)
{
    Tfplugin6__Schema *message = WIRE_NEW(arena, Schema, schema);
    message->version = schema->version;
    message->block = block_message(arena, &schema->block, schema->doc);
    return message;
}

void *call_get_schema(struct call *call, const void *request)
{
    (void)request;
    struct arena *arena = call->operation.arena;
    Tfplugin6__SchemaResponse *response = WIRE_NEW(arena, SchemaResponse, schema_response);
    response->provider = schema_message(arena, &provider_schema);
    response->server_capabilities = WIRE_NEW(arena, ServerCapabilities, server_capabilities);
    response->server_capabilities->get_provider_schema_optional = true;
    response->server_capabilities->move_resource_state = true;

    for (const struct resource_type *const *type = resource_types; *type; type++) {
        Tfplugin6__ResourceEntry *entry = WIRE_NEW(arena, ResourceEntry, resource_entry);
        entry->key = (char *)(*type)->schema->name;
        entry->value = schema_message(arena, (*type)->schema);
        APPEND(arena, response, resource_schemas, entry);
    }
    for (const struct action_type *const *type = action_types; *type; type++) {
        Tfplugin6__ActionEntry *entry = WIRE_NEW(arena, ActionEntry, action_entry);
        entry->key = (char *)(*type)->schema->name;
        entry->value = WIRE_NEW(arena, ActionSchema, action_schema);
        entry->value->schema = schema_message(arena, (*type)->schema);
        APPEND(arena, response, action_schemas, entry);
    }
    return response;
}
