#include "client/auth/login_settings.h"

#include "base/encoding.h"
#include "base/limits.h"
#include "client/auth/exchange.h"
#include "client/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define USE_AKS "use_aks_workload_identity"

/* Gathers settings, and keeps the first fault that it meets. */
struct reader {
    struct arena *arena;
    const struct client *client;
    bool later_source_wins;
    struct finding finding;
};

/* A value, and the setting that it came from. */
struct sourced {
    const char *source, *text;
};

struct finding login_misconfigured(struct arena *arena, const char *advice, ...)
{
    va_list arguments;
    va_start(arguments, advice);
    const char *text = text_vformat(arena, advice, arguments);
    va_end(arguments);
    return (struct finding){
        .answer = ANSWER_NEVER, .what = "the login settings cannot be used", .advice = text};
}

/* Messages leave the path out, since a secret is easily put where its path belongs. */
struct finding login_settings_file(struct arena *arena, const char *name, const char *path,
                                   const char **bytes, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return login_misconfigured(arena, "The file that %s names cannot be opened: %s.", name,
                                   strerror(errno));
    setvbuf(file, NULL, _IONBF, 0); /* stdio would not wipe its buffer */
    SCOPED_ARENA(scratch);
    char *buffer = arena_alloc(&scratch, LIMIT_FILE_BYTES + 1);
    *size = fread(buffer, 1, LIMIT_FILE_BYTES + 1, file);
    const char *failure = ferror(file) ? strerror(errno) : NULL;
    fclose(file);
    if (failure)
        return login_misconfigured(arena, "The file that %s names cannot be read: %s.", name,
                                   failure);
    if (*size > LIMIT_FILE_BYTES)
        return login_misconfigured(arena, "The file that %s names is larger than 1 MiB.", name);
    *bytes = text_copy_bytes(arena, buffer, *size);
    return FINDING_YES;
}

static void note(struct reader *reader, struct finding finding)
{
    if (reader->finding.answer == ANSWER_YES)
        reader->finding = finding;
}

static struct sourced from_setting(struct reader *reader, const char *name)
{
    return (struct sourced){name, setting_text(reader->arena, reader->client, name)};
}

static struct sourced from_aks(struct reader *reader, bool use_aks, const char *variable)
{
    return (struct sourced){variable,
                            use_aks ? setting_from_environment(reader->arena, variable) : NULL};
}

static struct sourced from_file(struct reader *reader, struct sourced path)
{
    struct arena *arena = reader->arena;
    const char *bytes = NULL;
    size_t size = 0;
    if (path.text)
        note(reader, login_settings_file(arena, path.source, path.text, &bytes, &size));
    if (!bytes)
        return (struct sourced){0};
    const char *text = text_trim(arena, bytes);
    const char *fault = strlen(bytes) != size   ? "is UTF-16 or binary: save it as UTF-8"
                        : text_is_empty(text)   ? "is empty"
                        : strpbrk(text, "\r\n") ? "has several lines: it must hold the value alone"
                                                : NULL;
    if (fault)
        note(reader, login_misconfigured(arena, "The file that %s names %s.", path.source, fault));
    return (struct sourced){path.source, text};
}

static struct sourced as_id(struct reader *reader, struct sourced id)
{
    const char *guid = guid_parse(reader->arena, id.text);
    return (struct sourced){id.source, guid ? guid : id.text};
}

static struct sourced agree(struct reader *reader, struct sourced first, struct sourced second)
{
    if (first.text && second.text && !text_equal(first.text, second.text) &&
        !reader->later_source_wins)
        note(reader, login_misconfigured(reader->arena,
                                         "%s and %s give different values. Remove one of them.",
                                         first.source, second.source));
    return second.text ? second : first;
}

static bool read_flag(struct reader *reader, const char *name, bool flag)
{
    if (!setting_flag(reader->arena, reader->client, name, &flag))
        note(reader, login_misconfigured(reader->arena, "%s must be true or false.",
                                         setting_variables(name)[0]));
    return flag;
}

static const char *read_tenant(struct reader *reader, bool use_aks)
{
    struct sourced given = agree(reader, as_id(reader, from_setting(reader, "tenant_id")),
                                 as_id(reader, from_aks(reader, use_aks, "AZURE_TENANT_ID")));
    const char *tenant = tenant_parse(reader->arena, given.text);
    if (given.text && !tenant)
        note(reader, login_misconfigured(reader->arena, "%s is neither a GUID nor a domain name.",
                                         given.source));
    return tenant;
}

/* The setting `name`, or the contents of the file that NAME_file_path points to. */
static struct sourced value_or_file(struct reader *reader, const char *name, bool is_id)
{
    struct sourced value = from_setting(reader, name);
    struct sourced file =
        from_file(reader, from_setting(reader, text_format(reader->arena, "%s_file_path", name)));
    return is_id ? agree(reader, as_id(reader, value), as_id(reader, file))
                 : agree(reader, value, file);
}

static struct reader reader_start(struct probe *probe, bool later_source_wins)
{
    struct reader reader = {probe->arena, probe->client, later_source_wins, FINDING_YES};
    if (!client_is_configured(probe->client))
        note(&reader, login_misconfigured(probe->arena, "The provider block has unknown values."));
    return reader;
}

struct finding login_settings_tenant(struct probe *probe, const char **tenant_id)
{
    struct reader reader = reader_start(probe, false);
    *tenant_id = read_tenant(&reader, read_flag(&reader, USE_AKS, false));
    return reader.finding;
}

struct finding login_settings_read(struct probe *probe, bool files_may_have_rotated,
                                   struct login_settings *login)
{
    struct reader state = reader_start(probe, files_may_have_rotated), *reader = &state;
    bool use_aks = read_flag(reader, USE_AKS, false);
    login->use_oidc = read_flag(reader, "use_oidc", false) || use_aks;
    login->use_msi = read_flag(reader, "use_msi", false);
    login->use_cli = read_flag(reader, "use_cli", true);
    login->tenant_id = read_tenant(reader, use_aks);

    struct sourced aks_client = as_id(reader, from_aks(reader, use_aks, "AZURE_CLIENT_ID"));
    login->client_id = agree(reader, value_or_file(reader, "client_id", true), aks_client).text;
    login->client_secret = value_or_file(reader, "client_secret", false).text;
    struct sourced aks_token =
        from_file(reader, from_aks(reader, use_aks, "AZURE_FEDERATED_TOKEN_FILE"));
    login->oidc_token = agree(reader, value_or_file(reader, "oidc_token", false), aks_token).text;
    return reader->finding;
}
