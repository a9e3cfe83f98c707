#include "client/checks/dns.h"

#include "client/resolver.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 253, LONGEST_LABEL = 63 };

struct network {
    struct address address;
    size_t prefix_bits;
};

struct dns_check {
    struct check check;
    const char *name;
    struct network *networks; /* none: any address will do */
    size_t count;
};

static bool network_holds(const struct network *network, const struct address *address)
{
    if (address->size != network->address.size)
        return false;
    for (size_t bit = 0; bit < network->prefix_bits; bit++)
        if ((address->bytes[bit / 8] ^ network->address.bytes[bit / 8]) & (0x80 >> (bit % 8)))
            return false;
    return true;
}

static bool address_expected(const struct dns_check *dns, const struct address *address)
{
    for (size_t i = 0; i < dns->count; i++)
        if (network_holds(&dns->networks[i], address))
            return true;
    return dns->count == 0;
}

static struct finding judge(struct arena *arena, const struct dns_check *dns,
                            const struct resolution *resolution)
{
    for (size_t i = 0; i < resolution->count; i++)
        if (!address_expected(dns, &resolution->addresses[i]))
            return (struct finding){
                .answer = ANSWER_NOT_YET,
                .what = text_format(arena, "it resolves to %s, which is outside addresses",
                                    address_format(arena, &resolution->addresses[i])),
                .advice = "For a private endpoint, check that the private DNS zone has the record "
                          "and is linked to the network whose resolver this machine uses.",
            };
    /* Half an answer is none: the other family could hold an unexpected address. */
    if (resolution->failure)
        return (struct finding){
            .answer = ANSWER_NONE,
            .what = resolution->failure,
            .advice = "Check this machine's DNS servers, and those that they forward to.",
        };
    if (resolution->count == 0)
        return (struct finding){
            .answer = ANSWER_NOT_YET,
            .what = "the name has no address",
            .advice = "Check the name, and that this machine's resolver can see its zone. A "
                      "resolver may repeat a miss for the zone's negative TTL: defer_start avoids "
                      "asking too soon.",
        };
    return FINDING_YES;
}

static struct observation observe(struct probe *probe, const struct check *check)
{
    const struct dns_check *dns = (const struct dns_check *)check;
    const struct budget budget = {BUDGET_HOST, dns->name};
    if (!probe_spend(probe, &budget, 1))
        return (struct observation){.finding = FINDING_INTERRUPTED};

    struct resolution resolution = resolver_look_up(probe->context, probe->arena, dns->name);
    budget_finish(&budget, 1);
    if (context_ended(probe->context))
        return (struct observation){.finding = FINDING_INTERRUPTED};
    return (struct observation){.finding = judge(probe->arena, dns, &resolution)};
}

/* `name` is in lower case, with no final dot. */
static const char *name_problem(struct arena *arena, const char *name)
{
    struct address address;
    if (address_parse(name, &address))
        return "This is an address. Give the name that should resolve to it.";
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.")])
        return "Give a host's name alone, with no scheme, port, path or wildcard. Write an "
               "international name in its xn-- form.";
    if (strlen(name) > LONGEST_NAME)
        return "A name has at most 253 characters.";
    struct text_list labels = text_split(arena, name, '.');
    for (size_t i = 0; i < labels.count; i++)
        if (!labels.items[i][0] || strlen(labels.items[i]) > LONGEST_LABEL)
            return "Each part of a name, between its dots, has 1 to 63 characters.";
    return NULL;
}

static bool network_parse(struct arena *arena, const char *text, struct network *network)
{
    struct text_list parts = text_split(arena, text_trim(arena, text), '/');
    if (parts.count < 1 || parts.count > 2 || !address_parse(parts.items[0], &network->address))
        return false;
    network->prefix_bits = network->address.size * 8;
    if (parts.count == 1)
        return true;

    const char *digits = parts.items[1];
    if (!digits[0] || digits[strspn(digits, "0123456789")])
        return false;
    network->prefix_bits = strtoul(digits, NULL, 10);
    return network->prefix_bits <= network->address.size * 8;
}

static void read_networks(struct arena *arena, struct dns_check *dns, const struct value *block,
                          const struct path *at, struct diags *diags)
{
    const struct value *addresses = value_get(block, "addresses");
    if (addresses->kind == VALUE_LIST && addresses->count == 0)
        diag_invalid(diags, at, "addresses",
                     "No answer can match an empty set. Leave it out to accept any address.");

    struct text_list texts = value_texts(arena, block, "addresses");
    dns->networks = ARENA_ARRAY(arena, struct network, texts.count);
    dns->count = texts.count;
    for (size_t i = 0; i < texts.count; i++)
        if (!network_parse(arena, texts.items[i], &dns->networks[i]))
            diag_invalid(diags, at, "addresses",
                         "\"%s\" is neither an IP address nor a CIDR range such as 10.0.0.0/16.",
                         text_printable(arena, texts.items[i], 60));
}

struct check *dns_check_read(struct arena *arena, const struct value *block, const struct path *at,
                             struct diags *diags)
{
    struct dns_check *dns = ARENA_NEW(arena, struct dns_check);
    dns->check = (struct check){.observe = observe, .pace = BUDGET_HOST};
    read_networks(arena, dns, block, at, diags);

    const char *given = value_text(block, "name");
    if (given) {
        dns->name = text_lower(arena, text_trim(arena, given));
        const char *bare =
            text_copy_bytes(arena, dns->name, strlen(dns->name) - text_ends_fold(dns->name, "."));
        const char *problem = name_problem(arena, bare);
        if (problem)
            diag_invalid(diags, at, "name", "%s", problem);
        dns->check.name = text_format(arena, "dns %s", bare);
    }
    return &dns->check;
}
