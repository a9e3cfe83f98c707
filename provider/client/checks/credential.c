/* A password, a certificate or a federated credential, as its parent lists it. That is indirect
 * evidence, since the login service has replicas of its own. */
#include "base/encoding.h"
#include "client/checks/directory_object.h"
#include "client/checks/places.h"

static const struct form {
    const char *word;
    const char *field; /* of the parent; NULL for a list with its own path */
    /* A certificate's start date is its issuer's, and says nothing about when it was added. */
    const char *birth_field;
} forms[] = {
    {"password", "passwordCredentials", "startDateTime"},
    {"certificate", "keyCredentials"},
    {"federatedIdentityCredential"},
};

struct credential {
    struct id_check base;
    const struct form *form;
    const char *collection, *parent, *key;
    const char *client_id; /* once it is known */
};

static struct azure_reply read_credential(struct probe *probe, const struct id_check *check)
{
    const struct credential *self = (const struct credential *)check;
    /* Without $select, since selecting keyCredentials has a tight quota of its own. */
    struct azure_reply reply =
        self->form->field
            ? directory_object_read(probe, self->collection, self->parent)
            : azure_list(probe, SERVICE_GRAPH,
                         text_format(probe->arena, "/v1.0/%s/%s/federatedIdentityCredentials",
                                     self->collection, self->parent));
    reply_explain_missing(&reply, "Graph does not have the credential's parent", NULL);
    reply_pick(&reply, self->form->field ? json_at(reply.json, self->form->field) : reply.json,
               self->form->field ? "keyId" : "id", self->key, "its parent does not list it");
    reply_explain_missing(
        &reply, NULL,
        "If it was just added, raise timeout. Otherwise it was removed, or the "
        "first GUID is not the object ID of its application or service principal.");
    return reply;
}

static struct observation observe_listing(struct probe *probe, const struct check *check)
{
    const struct credential *self = (const struct credential *)check;
    struct azure_reply reply = read_credential(probe, &self->base);
    const char *birth_field = self->form->birth_field;
    return (struct observation){
        .finding = reply.finding,
        .margin = MARGIN_CREDENTIAL,
        .margin_unless_signed_in = self->client_id,
        .birth_ms = birth_field ? azure_birth_ms(&reply, json_text(reply.json, birth_field)) : 0,
    };
}

static struct observation learn_client_id(struct probe *probe, const struct check *check)
{
    struct credential *listing = ARENA_NEW(probe->arena, struct credential);
    *listing = *(const struct credential *)check;
    struct azure_reply parent = directory_object_read(probe, listing->collection, listing->parent);
    listing->client_id = guid_parse(probe->arena, json_text(parent.json, "appId"));
    listing->base.check.observe = observe_listing;
    listing->base.check.once = false;
    probe->sticky = false; /* the evidence will come from the listing */
    return (struct observation){.finding = parent.finding, .then = &listing->base.check};
}

static struct id_check *credential_in(struct arena *arena, struct credential credential,
                                      const char *collection)
{
    struct credential *self = ARENA_NEW(arena, struct credential);
    *self = credential;
    self->collection = collection;
    self->base = (struct id_check){
        .check = {.observe = learn_client_id,
                  .name = text_format(arena, "%s/%s/%s", self->parent, self->form->word, self->key),
                  .pace = BUDGET_GRAPH,
                  .once = true},
        .read = read_credential,
    };
    return &self->base;
}

struct id_check *credential_kind(struct arena *arena, const struct id_text *id,
                                 const char **problem)
{
    (void)problem;
    if (id->parts.count != 3)
        return NULL;
    struct credential credential = {.parent = guid_parse(arena, id->parts.items[0]),
                                    .key = guid_parse(arena, id->parts.items[2])};
    for (size_t i = 0; i < ARRAY_LENGTH(forms); i++)
        if (text_equal_fold(id->parts.items[1], forms[i].word))
            credential.form = &forms[i];
    if (!credential.form || !credential.parent || !credential.key)
        return NULL;
    if (!credential.form->field)
        return credential_in(arena, credential, "applications");

    const struct place places[] = {{credential_in(arena, credential, "applications")},
                                   {credential_in(arena, credential, "servicePrincipals")}};
    struct search *search = ARENA_NEW(arena, struct search);
    search_init(arena, search, places, ARRAY_LENGTH(places));
    return &search->base;
}
