#include "base/diag.h"

const struct path *path_name(struct arena *arena, const struct path *parent, const char *name)
{
    struct path *path = ARENA_NEW(arena, struct path);
    *path = (struct path){.parent = parent, .name = name};
    return path;
}

const struct path *path_index(struct arena *arena, const struct path *parent, size_t index)
{
    struct path *path = ARENA_NEW(arena, struct path);
    *path = (struct path){.parent = parent, .index = index};
    return path;
}

static void append(struct diags *diags, struct diag diag)
{
    diags->items = arena_grow(diags->arena, diags->items, diags->count, sizeof diag);
    diags->items[diags->count++] = diag;
}

void diag_add(struct diags *diags, enum severity severity, const struct path *at,
              const char *summary, const char *detail_format, ...)
{
    va_list arguments;
    va_start(arguments, detail_format);
    append(diags, (struct diag){severity, at, text_copy(diags->arena, summary),
                                text_vformat(diags->arena, detail_format, arguments)});
    va_end(arguments);
}

void diag_invalid(struct diags *diags, const struct path *at, const char *name,
                  const char *detail_format, ...)
{
    va_list arguments;
    va_start(arguments, detail_format);
    append(diags, (struct diag){SEVERITY_ERROR, path_name(diags->arena, at, name),
                                text_format(diags->arena, "Invalid %s", name),
                                text_vformat(diags->arena, detail_format, arguments)});
    va_end(arguments);
}

bool diags_failed(const struct diags *diags)
{
    for (size_t i = 0; i < diags->count; i++)
        if (diags->items[i].severity == SEVERITY_ERROR)
            return true;
    return false;
}
