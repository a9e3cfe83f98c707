#include "protocol/calls.h"

bool call_read_config(struct operation *operation, const struct schema *schema,
                      const Tfplugin6__DynamicValue *config)
{
    operation->config = wire_read_value(schema, config, operation->diags);
    if (!diags_failed(operation->diags))
        schema_validate(schema, operation->config, operation->diags);
    return !diags_failed(operation->diags);
}

bool call_read_known_config(struct operation *operation, const struct schema *schema,
                            const Tfplugin6__DynamicValue *config)
{
    if (call_read_config(operation, schema, config) && !value_is_known(operation->config))
        diag_error(operation->diags, NULL, "The configuration is not known yet",
                   "Terraform asked for this %s before all of its arguments had values.",
                   schema->name);
    return !diags_failed(operation->diags);
}
