/* Name look-ups that go to this machine's DNS servers every time, past any cache of the process. */
#pragma once

#include "base/context.h"
#include "base/text.h"

struct address {
    unsigned char bytes[16];
    size_t size; /* 4 or 16 */
};

MUST_USE bool address_parse(const char *text, struct address *address);
const char *address_format(struct arena *arena, const struct address *address);

struct resolution {
    struct address *addresses;
    size_t count;
    /* NULL if both families were answered, be it with nothing. Otherwise a clause. */
    const char *failure;
};

/* Blocks. The hosts file comes first, as for other programs. Search domains apply only to a name
 * with no dot, so that a wildcard in one of them cannot stand in for a missing record. */
struct resolution resolver_look_up(struct context *context, struct arena *arena, const char *name);
