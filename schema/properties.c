#include "schema/properties.h"

#include "client/checks/properties.h"

static const struct attribute attributes[] = {
    {"id", TYPE_STRING, ATTR_REQUIRED,
     .doc = "The object, in any form that `ids` takes but a data-plane URL."},
    {"contains", TYPE_STRING, ATTR_OPTIONAL,
     .doc = "A JSON object that Azure's own JSON for the object must contain. Keys match by name, "
            "array items in any order, and strings ignoring case. Further keys and items are "
            "allowed, and `null` also matches a key that is left out."},
    {"present", TYPE_STRING_SET, ATTR_OPTIONAL,
     .doc = "JSON pointers, such as `/identity/principalId`, to fields that must be neither "
            "missing, null nor empty."},
    {0},
};

const struct block properties_block = {attributes, .read_check = properties_check_read};
