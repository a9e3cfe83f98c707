#include "client/checks/properties.h"

#include "base/limits.h"
#include "client/checks/containment.h"
#include "client/checks/kind.h"

#include <cjson/cJSON_Utils.h>
#include <string.h>

struct properties {
    struct check check;
    const struct id_check *object;
    const cJSON *contains;
    struct text_list present;
};

static bool is_empty(const cJSON *json)
{
    if (cJSON_IsString(json))
        return text_is_empty(json->valuestring);
    if (cJSON_IsArray(json) || cJSON_IsObject(json))
        return !json->child;
    return !json || cJSON_IsNull(json);
}

static const char *find_mismatch(struct arena *arena, const struct properties *self,
                                 const cJSON *record)
{
    const char *lacking =
        self->contains ? containment_lacking(arena, record, self->contains) : NULL;
    if (lacking)
        return text_format(arena, "it does not have the wanted value at %s",
                           text_printable(arena, lacking, 200));
    for (size_t i = 0; i < self->present.count; i++)
        if (is_empty(cJSONUtils_GetPointer((cJSON *)record, self->present.items[i])))
            return text_format(arena, "it has nothing at %s",
                               text_printable(arena, self->present.items[i], 200));
    return NULL;
}

static struct observation observe_properties(struct probe *probe, const struct check *check)
{
    const struct properties *self = (const struct properties *)check;
    struct azure_reply reply = self->object->read(probe, self->object);
    const char *mismatch =
        reply.finding.answer == ANSWER_YES ? find_mismatch(probe->arena, self, reply.json) : NULL;
    if (mismatch)
        reply.finding = finding_revise(
            reply.finding, ANSWER_NOT_YET, mismatch,
            "If the object was just changed, raise timeout. Otherwise compare with what Azure "
            "returns, as `az rest` shows it: the names are Azure's, not Terraform's, and most of "
            "a Resource Manager object lies under \"properties\".");
    return (struct observation){.finding = reply.finding};
}

static const cJSON *read_contains(struct arena *arena, const char *text, const struct path *at,
                                  struct diags *diags)
{
    if (strlen(text) > LIMIT_FILE_BYTES ||
        json_count_values(text, strlen(text)) > LIMIT_CONTAINS_VALUES) {
        diag_invalid(diags, at, "contains", "It is over the limit of %d bytes or %d values.",
                     (int)LIMIT_FILE_BYTES, LIMIT_CONTAINS_VALUES);
        return NULL;
    }
    const cJSON *json = json_parse(arena, text, strlen(text));
    if (cJSON_IsObject(json) && json->child && !strstr(text, "\\u0000"))
        return json;
    diag_invalid(diags, at, "contains",
                 "It must be a JSON object with at least one key, no NUL character and at most %d "
                 "levels. Write it with jsonencode().",
                 JSON_MAX_DEPTH);
    return NULL;
}

static bool is_pointer(const char *text)
{
    for (const char *tilde = strchr(text, '~'); tilde; tilde = strchr(tilde + 1, '~'))
        if (tilde[1] != '0' && tilde[1] != '1')
            return false;
    return text[0] == '/' && text[1] != '\0';
}

static struct text_list read_present(struct arena *arena, const struct value *block,
                                     const struct path *at, struct diags *diags)
{
    struct text_list given = value_texts(arena, block, "present"), pointers = {0};
    for (size_t i = 0; i < given.count; i++) {
        const char *pointer = text_trim(arena, given.items[i]);
        if (is_pointer(pointer))
            text_list_add(arena, &pointers, pointer);
        else
            diag_invalid(diags, at, "present",
                         "\"%s\" is not a JSON pointer. One looks like /identity/principalId, with "
                         "~1 for a slash and ~0 for a tilde in a key.",
                         text_printable(arena, pointer, 80));
    }
    return pointers;
}

static struct text_list top_level_fields(struct arena *arena, const struct properties *self)
{
    struct text_list fields = {0};
    const cJSON *part;
    cJSON_ArrayForEach(part, self->contains)
        text_list_add(arena, &fields, part->string);
    for (size_t i = 0; i < self->present.count; i++)
        text_list_add(arena, &fields, text_split(arena, self->present.items[i], '/').items[1]);
    return fields;
}

struct check *properties_check_read(struct arena *arena, const struct value *block,
                                    const struct path *at, struct diags *diags)
{
    if (!value_is_set(value_get(block, "contains")) && value_is_empty(value_get(block, "present")))
        diag_invalid(diags, at, "contains", "Give at least one of contains and present.");
    struct properties *self = ARENA_NEW(arena, struct properties);
    const char *wanted = value_text(block, "contains");
    self->contains = wanted ? read_contains(arena, wanted, at, diags) : NULL;
    self->present = read_present(arena, block, at, diags);

    const char *id = value_text(block, "id"), *problem = NULL;
    struct id_check *object = id ? id_check_new(arena, id, &problem) : NULL;
    if (object && object->has_no_record)
        problem = "Nothing that a data plane holds is ever fetched. Give the resource's ID in "
                  "place of its URL.";
    if (problem)
        diag_invalid(diags, at, "id", "%s", problem);
    if (!object || problem)
        return NULL;

    object->fields = top_level_fields(arena, self);
    self->object = object;
    self->check = (struct check){
        .observe = observe_properties,
        .name = text_format(arena, "properties of %s", object->check.name),
        .pace = object->check.pace,
    };
    return &self->check;
}
