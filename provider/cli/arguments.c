#include "cli/arguments.h"

#include "client/checks/ids.h"

#include <stdlib.h>
#include <string.h>

struct parser {
    struct arena *arena;
    struct diags *diags;
    struct value *config, *ids, *absent_ids;
};

struct option {
    const char *name;
    const char *attribute;
    const struct value *(*read)(struct parser *parser, const char *text);
    bool repeats;
};

static const struct value *read_text(struct parser *parser, const char *text)
{
    return value_string(parser->arena, text);
}

static const struct value *read_number(struct parser *parser, const char *text)
{
    const char *digits = text_trim(parser->arena, text);
    if (text_is_empty(digits) || digits[strspn(digits, "0123456789")]) {
        diag_error(parser->diags, NULL, "Invalid count", "\"%s\" is not a whole number.",
                   text_printable(parser->arena, text, 40));
        return &value_null;
    }
    return value_number(parser->arena, strtod(digits, NULL));
}

/* A bad one is named by its place and not quoted, since it may be a secret given by mistake. */
static const struct value *add_id(struct parser *parser, const char *id, enum id_goal goal)
{
    struct value *list = goal == ID_ABSENT ? parser->absent_ids : parser->ids;
    value_add(parser->arena, list, NULL, value_string(parser->arena, id));
    const char *problem = NULL;
    if (!check_from_id(parser->arena, id, goal, &problem))
        diag_error(parser->diags, NULL,
                   text_format(parser->arena, "Invalid %sID number %d",
                               goal == ID_ABSENT ? "--absent " : "", (int)list->count),
                   "%s", problem);
    return list;
}

static const struct value *read_absent(struct parser *parser, const char *id)
{
    return add_id(parser, id, ID_ABSENT);
}

static const struct value *read_sign_in(struct parser *parser, const char *client_id)
{
    struct arena *arena = parser->arena;
    const char *secret = text_trim(arena, getenv(SECRET_VARIABLE));
    if (text_is_empty(secret))
        diag_error(parser->diags, NULL, "Missing secret",
                   "--sign-in reads the client secret from " SECRET_VARIABLE ", which is empty.");

    struct value *block = value_map(arena);
    value_add(arena, block, "client_id", value_string(arena, client_id));
    value_add(arena, block, "client_secret", value_string(arena, secret));
    struct value *blocks = value_list(arena);
    value_add(arena, blocks, NULL, block);
    return blocks;
}

static const struct option options[] = {
    {"--absent", "absent_ids", read_absent, .repeats = true},
    {"--sign-in", "sign_in", read_sign_in},
    {"--timeout", "timeout", read_text},
    {"--defer-completion", "defer_completion", read_text},
    {"--indirect-margin", "indirect_margin", read_text},
    {"--consecutive-successes", "consecutive_successes", read_number},
};

static const struct option *option_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        if (text_equal(options[i].name, name))
            return &options[i];
    return NULL;
}

/* Reads the option at words[*index], and steps past its value if that is a word of its own. */
static void parse_option(struct parser *parser, struct text_list words, size_t *index)
{
    const char *word = words.items[*index];
    size_t name_size = strcspn(word, "=");
    const char *name = text_copy_bytes(parser->arena, word, name_size);
    const struct option *option = option_named(name);
    if (!option) {
        /* What follows "=" is left out, since it may be a secret. */
        diag_error(parser->diags, NULL, "Unknown option", "There is no option %s%s.",
                   text_printable(parser->arena, name, 40), word[name_size] ? "=..." : "");
        return;
    }

    const char *text = NULL;
    if (word[name_size])
        text = word + name_size + 1;
    else if (*index + 1 < words.count && !text_starts_fold(words.items[*index + 1], "--"))
        text = words.items[++*index];

    if (!text)
        diag_error(parser->diags, NULL, "Missing value", "%s needs a value.", name);
    else if (!option->repeats && value_is_set(value_get(parser->config, option->attribute)))
        diag_error(parser->diags, NULL, "Repeated option", "%s can be given only once.", name);
    else
        value_put(parser->arena, parser->config, option->attribute, option->read(parser, text));
}

/* A script whose variable came out empty must not sail through. */
static void require_a_purpose(const struct parser *parser)
{
    if (parser->ids->count == 0 && parser->absent_ids->count == 0 &&
        !value_is_set(value_get(parser->config, "sign_in")) &&
        !value_is_set(value_get(parser->config, "defer_completion")))
        diag_error(parser->diags, NULL, "Nothing to wait for",
                   "Give an ID, --absent, --sign-in or --defer-completion.");
}

struct arguments arguments_parse(struct text_list words, struct diags *diags)
{
    struct arena *arena = diags->arena;
    struct parser parser = {arena, diags, value_map(arena), value_list(arena), value_list(arena)};
    struct arguments arguments = {.config = parser.config};
    bool only_ids = false;

    for (size_t i = 0; i < words.count && !diags_failed(diags); i++) {
        const char *word = words.items[i];
        if (only_ids || word[0] != '-')
            add_id(&parser, word, ID_PRESENT);
        else if (text_equal(word, "--"))
            only_ids = true;
        else if (text_equal(word, "--json"))
            arguments.json = true;
        else if (text_equal(word, "--help") || text_equal(word, "-h"))
            arguments.help = true;
        else
            parse_option(&parser, words, &i);
    }
    value_put(arena, parser.config, "ids", parser.ids);
    if (!diags_failed(diags))
        require_a_purpose(&parser);
    return arguments;
}

const char *arguments_option_at(const struct path *at)
{
    while (at && at->parent)
        at = at->parent;
    for (size_t i = 0; at && i < ARRAY_LENGTH(options); i++)
        if (text_equal(options[i].attribute, at->name))
            return options[i].name;
    return NULL;
}
