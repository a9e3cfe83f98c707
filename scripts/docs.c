/* Writes the registry's reference pages into the folder that it is given. Run it from the
 * repository's root. A page is the schema's description, the examples, the schema's tables and the
 * prose in templates/. */
#include "base/limits.h"
#include "client/settings.h"
#include "resources/registry.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROVIDER_PREFIX "propagation_"

struct page {
    const struct schema *schema;
    const char *path, *title, *heading;
    const char *examples; /* a folder */
    const char *first_example;
    const char *template;
    bool has_state;
};

static struct arena arena;

static const char *const type_names[] = {
    [TYPE_STRING] = "string",
    [TYPE_NUMBER] = "number",
    [TYPE_BOOL] = "bool",
    [TYPE_STRING_SET] = "set of strings",
    [TYPE_STRING_LIST] = "list of strings",
    [TYPE_NUMBER_SET] = "set of numbers",
    [TYPE_STRING_MAP] = "map of strings",
    [TYPE_OBJECT_LIST] = "list of objects",
    [TYPE_BLOCK_LIST] = "repeatable block",
};

static _Noreturn void fail(const char *subject, const char *problem)
{
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

/* Trimmed, or NULL if there is no such file. */
static const char *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    char *text = arena_alloc(&arena, LIMIT_FILE_BYTES + 1);
    if (fread(text, 1, LIMIT_FILE_BYTES, file) == 0 || !feof(file))
        fail(path, "is empty, unreadable or too large");
    fclose(file);
    return text_trim(&arena, text);
}

static void write_examples(FILE *out, const struct page *page)
{
    const char *first = text_format(&arena, "%s/%s", page->examples, page->first_example);
    const char *text = read_file(first);
    if (!text)
        fail(first, "every page needs this example");
    fprintf(out, "\n## Example Usage\n\n```terraform\n%s\n```\n", text);

    glob_t files = {0};
    glob(text_format(&arena, "%s/*.tf", page->examples), 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (!text_equal(files.gl_pathv[i], first))
            fprintf(out, "\n```terraform\n%s\n```\n", read_file(files.gl_pathv[i]));
    globfree(&files);
}

static void write_variables(FILE *out, const char *argument)
{
    struct text_list names = {0};
    for (const char *const *name = setting_variables(argument); *name; name++)
        text_list_add(&arena, &names, *name);
    if (names.count > 0)
        fprintf(out, " Environment: `%s`.", text_join(&arena, names, "`, `"));
}

static void write_attribute(FILE *out, const struct page *page, const struct attribute *attribute)
{
    unsigned flags = attribute->flags;
    fprintf(out, "- `%s` (%s%s%s%s%s)", attribute->name, type_names[attribute->type],
            flags & ATTR_REQUIRED ? ", **required**" : "",
            flags & ATTR_SENSITIVE ? ", sensitive" : "",
            flags & ATTR_WRITE_ONLY ? ", write-only" : "",
            flags & ATTR_REPLACES && page->has_state ? ", forces replacement" : "");
    if (text_is_empty(attribute->doc))
        fail(attribute->name, "has no description");
    fprintf(out, " %s", attribute->doc);
    if (page->schema == &provider_schema)
        write_variables(out, attribute->name);
    if (attribute->block)
        fprintf(out, " See [below](#%s).", attribute->name);
    fputc('\n', out);
}

static bool is_read_only(const struct attribute *attribute)
{
    return (attribute->flags & (ATTR_COMPUTED | ATTR_OPTIONAL)) == ATTR_COMPUTED;
}

static void write_section(FILE *out, const struct page *page, const char *heading, bool read_only)
{
    size_t count = 0;
    FOR_EACH_ATTRIBUTE(attribute, &page->schema->block) {
        if (is_read_only(attribute) != read_only)
            continue;
        if (count++ == 0)
            fprintf(out, "\n## %s\n\n", heading);
        write_attribute(out, page, attribute);
    }
    FOR_EACH_ATTRIBUTE(attribute, &page->schema->block) {
        if (is_read_only(attribute) != read_only || !attribute->block)
            continue;
        fprintf(out, "\n### %s\n\n", attribute->name);
        FOR_EACH_ATTRIBUTE(nested, attribute->block) {
            write_attribute(out, page, nested);
        }
    }
}

static void write_page(const char *folder, const struct page *page)
{
    const char *path = text_format(&arena, "%s/%s.md", folder, page->path);
    FILE *out = fopen(path, "w");
    if (!out)
        fail(path, "cannot be written");
    fprintf(out,
            "---\n# Written by `make docs` from schema/, examples/ and templates/.\n"
            "page_title: \"%s\"\n---\n\n# %s\n\n%s\n",
            page->title, page->heading, page->schema->doc);
    write_examples(out, page);
    write_section(out, page, "Arguments", false);
    write_section(out, page, "Attributes", true);

    const char *prose = read_file(text_format(&arena, "templates/%s.md", page->template));
    if (prose)
        fprintf(out, "\n%s\n", prose);
    const char *import = read_file(text_format(&arena, "%s/import.sh", page->examples));
    if (import)
        fprintf(out, "\n## Import\n\n```shell\n%s\n```\n", import);
    if (fclose(out) != 0)
        fail(path, "cannot be written");
}

/* `kind` is "Resource" or "Action". */
static void write_type(const char *folder, const char *kind, const struct schema *schema)
{
    const char *name = schema->name, *lower_kind = text_lower(&arena, kind);
    size_t prefix = text_starts_fold(name, PROVIDER_PREFIX) ? strlen(PROVIDER_PREFIX) : 0;
    bool is_resource = text_equal(kind, "Resource");
    struct page page = {
        .schema = schema,
        .path = text_format(&arena, "%ss/%s", lower_kind, name + prefix),
        .title = text_format(&arena, "%s %s - propagation", name, kind),
        .heading = text_format(&arena, "%s (%s)", name, kind),
        .examples = text_format(&arena, "examples/%ss/%s", lower_kind, name),
        .first_example = text_format(&arena, "%s.tf", lower_kind),
        .template = is_resource ? name : text_format(&arena, "actions/%s", name),
        .has_state = is_resource,
    };
    write_page(folder, &page);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        fail(argv[0], "give the folder to write into");
    write_page(argv[1], &(struct page){.schema = &provider_schema,
                                       .path = "index",
                                       .title = "Provider: propagation",
                                       .heading = "propagation Provider",
                                       .examples = "examples/provider",
                                       .first_example = "provider.tf",
                                       .template = "index"});
    for (const struct resource_type *const *type = resource_types; *type; type++)
        write_type(argv[1], "Resource", (*type)->schema);
    for (const struct action_type *const *type = action_types; *type; type++)
        write_type(argv[1], "Action", (*type)->schema);
    return EXIT_SUCCESS;
}
