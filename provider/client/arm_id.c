#include "client/arm_id.h"

#include "base/encoding.h"
#include "base/limits.h"
#include "client/url.h"

#include <string.h>

static bool kind_is(struct text_list segments, size_t index, const char *kind)
{
    return index < segments.count && text_equal_fold(segments.items[index], kind);
}

/* Where the first "providers" belongs. */
static size_t container_length(struct text_list segments)
{
    if (!kind_is(segments, 0, "subscriptions"))
        return 0;
    return kind_is(segments, 2, "resourceGroups") ? 4 : 2;
}

static const char *type_of(struct arena *arena, struct text_list segments)
{
    size_t start = container_length(segments);
    if (start == segments.count)
        return start == 0 ? "" : start == 2 ? ARM_TYPE_SUBSCRIPTION : ARM_TYPE_RESOURCE_GROUP;

    struct text_list parts = {0};
    for (size_t i = start; i < segments.count; i += 2) {
        bool opens_namespace = kind_is(segments, i, "providers");
        if (opens_namespace)
            parts = (struct text_list){0};
        text_list_add(arena, &parts, segments.items[opens_namespace ? i + 1 : i]);
    }
    return parts.count == 1 ? ARM_TYPE_PROVIDER : text_join(arena, parts, "/");
}

static struct arm_id assemble(struct arena *arena, struct text_list segments)
{
    struct text_list encoded = {0};
    text_list_add(arena, &encoded, "");
    for (size_t i = 0; i < segments.count; i++)
        text_list_add(arena, &encoded, url_escape(arena, segments.items[i]));
    return (struct arm_id){
        .segments = segments,
        .text = text_format(arena, "/%s", text_join(arena, segments, "/")),
        .path = text_join(arena, encoded, "/"),
        .subscription = kind_is(segments, 0, "subscriptions") ? segments.items[1] : NULL,
        .type = type_of(arena, segments),
        .name = segments.count ? segments.items[segments.count - 1] : "",
    };
}

/* No name in Azure may hold a percent sign, so one can only have come from a URL. */
static const char *read_segments(struct arena *arena, const char *text, struct text_list *segments)
{
    struct text_list parts = text_split(arena, text + strspn(text, "/"), '/');
    while (parts.count > 0 && text_is_empty(parts.items[parts.count - 1]))
        parts.count--;
    for (size_t i = 0; i < parts.count; i++) {
        const char *segment = url_unescape(arena, parts.items[i]);
        if (!segment || strpbrk(segment, "/\\?|%"))
            return "A Resource Manager ID cannot hold a query, a bar, a backslash, a percent sign "
                   "or a control character.";
        if (text_is_empty(text_trim(arena, segment)))
            return "A part of this Resource Manager ID is empty. A value that was put into it may "
                   "be an empty string.";
        if (text_equal(segment, ".") || text_equal(segment, ".."))
            return "A Resource Manager ID cannot hold \".\" or \"..\" as a part.";
        text_list_add(arena, segments, segment);
    }
    return NULL;
}

static const char *normalise_guids(struct arena *arena, struct text_list segments)
{
    for (size_t i = 0; i < segments.count; i += 2) {
        bool of_role =
            i >= 2 && kind_is(segments, i - 1, "Microsoft.Authorization") &&
            (kind_is(segments, i, "roleDefinitions") || kind_is(segments, i, "roleAssignments"));
        if (!of_role && !(i == 0 && kind_is(segments, 0, "subscriptions")))
            continue;
        segments.items[i + 1] = guid_parse(arena, segments.items[i + 1]);
        if (!segments.items[i + 1])
            return text_format(arena, "A GUID must follow \"/%s/\".", segments.items[i]);
    }
    return NULL;
}

const char *arm_scope_parse(struct arena *arena, const char *text, struct arm_id *id)
{
    text = text_trim(arena, text);
    if (text_is_empty(text))
        return "The ID is empty.";
    if (strlen(text) > LIMIT_ID_BYTES)
        return text_format(arena, "The ID is longer than the limit of %d bytes.", LIMIT_ID_BYTES);

    struct text_list segments = {0};
    const char *problem = read_segments(arena, text, &segments);
    if (problem)
        return problem;
    size_t start = container_length(segments);
    if (start < segments.count && !kind_is(segments, start, "providers"))
        return "A Resource Manager ID has the form /subscriptions/GUID/resourceGroups/NAME/"
               "providers/NAMESPACE/TYPE/NAME, or starts with /providers/.";
    if (segments.count % 2 != 0)
        return "This Resource Manager ID ends in a type, with no name after it.";
    problem = normalise_guids(arena, segments);
    if (!problem)
        *id = assemble(arena, segments);
    return problem;
}

const char *arm_id_parse(struct arena *arena, const char *text, struct arm_id *id)
{
    const char *problem = arm_scope_parse(arena, text, id);
    if (problem)
        return problem;
    if (id->segments.count == 0)
        return "The root scope \"/\" is not a resource.";
    if (arm_id_is(id, ARM_TYPE_PROVIDER) && !(id->subscription && id->segments.count == 4))
        return "This Resource Manager ID ends in a namespace, with no type and name after it.";
    return NULL;
}

struct arm_id arm_id_above(struct arena *arena, const struct arm_id *id, size_t count)
{
    struct text_list segments = id->segments;
    segments.count -= count < segments.count ? count : segments.count;
    return assemble(arena, segments);
}

struct arm_id arm_id_below(struct arena *arena, const struct arm_id *id, const char *collection,
                           const char *name)
{
    const char *text = text_format(arena, "%s/%s/%s", id->text, collection, name);
    return assemble(arena, text_split(arena, text + strspn(text, "/"), '/'));
}

bool arm_id_is(const struct arm_id *id, const char *type)
{
    return text_equal_fold(id->type, type);
}

bool arm_id_within(const struct arm_id *id, const struct arm_id *scope)
{
    for (size_t i = 0; i < scope->segments.count; i++)
        if (!kind_is(id->segments, i, scope->segments.items[i]))
            return false;
    return true;
}
