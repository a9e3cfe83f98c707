#include "client/resolver.h"

#include "client/libcurl.h"

/* Later versions of c-ares deprecate the only calls that Debian 12's has. */
#define CARES_NO_DEPRECATED

#include <curl/curl.h>

#include <ares.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <string.h>

#ifndef _WIN32
#include <netdb.h> /* struct hostent, which ares.h brings in only on Windows */
#endif

enum { TRY_TIMEOUT_MS = 2000, TRIES = 2, CANCEL_CHECK_MS = 50 };
enum { CLASS_INTERNET = 1, RECORD_A = 1, RECORD_AAAA = 28 };

struct lookup {
    struct arena *arena;
    struct resolution resolution;
    int unanswered;
};

struct question {
    struct lookup *lookup;
    int family, type;
    const char *type_name;
};

bool address_parse(const char *text, struct address *address)
{
    /* c-ares' own parser would take "10.1" for an address. */
    bool plain = !text[strspn(text, "0123456789abcdefABCDEF.:")];
    ASN1_OCTET_STRING *octets = plain ? a2i_IPADDRESS(text) : NULL;
    if (!octets)
        return false;
    address->size = (size_t)ASN1_STRING_length(octets);
    memcpy(address->bytes, ASN1_STRING_get0_data(octets), address->size);
    ASN1_OCTET_STRING_free(octets);
    return true;
}

const char *address_format(struct arena *arena, const struct address *address)
{
    char text[64] = "";
    ares_inet_ntop(address->size == 4 ? AF_INET : AF_INET6, address->bytes, text, sizeof text);
    return text_copy(arena, text);
}

/* Frees `host`. */
static void take_addresses(struct lookup *lookup, struct hostent *host)
{
    struct resolution *found = &lookup->resolution;
    for (char **bytes = host->h_addr_list; *bytes; bytes++) {
        struct address address = {.size = host->h_addrtype == AF_INET ? 4 : 16};
        memcpy(address.bytes, *bytes, address.size);
        found->addresses =
            arena_grow(lookup->arena, found->addresses, found->count, sizeof address);
        found->addresses[found->count++] = address;
    }
    ares_free_hostent(host);
}

/* c-ares gives this one status for SERVFAIL, REFUSED and a closed port alike. */
static const char *explain(int status)
{
    return status == ARES_ECONNREFUSED ? "every DNS server refused it, failed or is down"
                                       : ares_strerror(status);
}

static void on_answer(void *argument, int status, int timeouts, unsigned char *reply, int size)
{
    (void)timeouts;
    struct question *question = argument;
    struct lookup *lookup = question->lookup;
    lookup->unanswered--;

    struct hostent *host = NULL;
    if (status == ARES_SUCCESS)
        status = question->family == AF_INET
                     ? ares_parse_a_reply(reply, size, &host, NULL, NULL)
                     : ares_parse_aaaa_reply(reply, size, &host, NULL, NULL);
    if (host)
        take_addresses(lookup, host);
    if (status != ARES_SUCCESS && status != ARES_ENOTFOUND && status != ARES_ENODATA)
        lookup->resolution.failure =
            text_format(lookup->arena, "the look-up of its %s records failed: %s",
                        question->type_name, explain(status));
}

/* libcurl supplies a poll() that every platform has. */
static void exchange(ares_channel channel, CURLM *poller)
{
    ares_socket_t sockets[ARES_GETSOCK_MAXNUM];
    struct curl_waitfd watched[ARES_GETSOCK_MAXNUM];
    unsigned wanted = (unsigned)ares_getsock(channel, sockets, ARES_GETSOCK_MAXNUM);
    unsigned count = 0;
    for (; count < ARES_GETSOCK_MAXNUM && ARES_GETSOCK_READABLE(wanted, count); count++)
        watched[count] = (struct curl_waitfd){
            .fd = sockets[count],
            .events = ARES_GETSOCK_WRITABLE(wanted, count) ? CURL_WAIT_POLLOUT : CURL_WAIT_POLLIN,
        };
    curl_multi_poll(poller, watched, count, CANCEL_CHECK_MS, NULL);

    /* Errors are not among the events reported, so each reader is tried; none blocks. */
    for (unsigned i = 0; i < count; i++)
        ares_process_fd(channel,
                        watched[i].events == CURL_WAIT_POLLIN ? sockets[i] : ARES_SOCKET_BAD,
                        watched[i].revents & CURL_WAIT_POLLOUT ? sockets[i] : ARES_SOCKET_BAD);
    ares_process_fd(channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD); /* timeouts */
}

static void start_libraries(void)
{
    libcurl_init();
    if (ares_library_init(ARES_LIB_INIT_ALL))
        memory_exhausted("the resolver");
}

static void read_hosts_file(ares_channel channel, struct lookup *lookup, const char *name)
{
    static const int families[] = {AF_INET, AF_INET6};
    for (size_t i = 0; i < ARRAY_LENGTH(families); i++) {
        struct hostent *host;
        if (ares_gethostbyname_file(channel, name, families[i], &host) == ARES_SUCCESS)
            take_addresses(lookup, host);
    }
}

/* ares_search would search for each family by itself, and could mix the records of two names. */
static struct text_list full_names(ares_channel channel, struct arena *arena, const char *name)
{
    struct text_list names = {0};
    struct ares_options options = {0};
    int given = 0;
    if (!strchr(name, '.') && ares_save_options(channel, &options, &given) == ARES_SUCCESS) {
        for (int i = 0; i < options.ndomains; i++)
            if (!text_equal(options.domains[i], "."))
                text_list_add(arena, &names, text_format(arena, "%s.%s", name, options.domains[i]));
        ares_destroy_options(&options);
    }
    if (names.count == 0)
        text_list_add(arena, &names, name);
    return names;
}

static void ask(ares_channel channel, struct context *context, struct lookup *lookup,
                const char *name)
{
    CURLM *poller = curl_multi_init();
    if (!poller) {
        lookup->resolution.failure = "the resolver cannot start";
        return;
    }
    struct question questions[] = {{lookup, AF_INET6, RECORD_AAAA, "AAAA"},
                                   {lookup, AF_INET, RECORD_A, "A"}};
    lookup->unanswered = ARRAY_LENGTH(questions);
    for (size_t i = 0; i < ARRAY_LENGTH(questions); i++)
        ares_query(channel, name, CLASS_INTERNET, questions[i].type, on_answer, &questions[i]);
    while (lookup->unanswered > 0 && !context_ended(context))
        exchange(channel, poller);
    ares_cancel(channel); /* fails whatever is unanswered */
    curl_multi_cleanup(poller);
}

struct resolution resolver_look_up(struct context *context, struct arena *arena, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libraries);

    /* A channel of its own has nothing cached, and sees the system's settings as they are now. */
    ares_channel channel;
    struct ares_options options = {.timeout = TRY_TIMEOUT_MS, .tries = TRIES};
    int status = ares_init_options(&channel, &options, ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES);
    if (status != ARES_SUCCESS)
        return (struct resolution){
            .failure = text_format(arena, "the resolver cannot start: %s", ares_strerror(status))};

    struct lookup lookup = {.arena = arena};
    read_hosts_file(channel, &lookup, name);
    struct text_list names = full_names(channel, arena, name);
    for (size_t i = 0; i < names.count && !lookup.resolution.count && !lookup.resolution.failure;
         i++)
        ask(channel, context, &lookup, names.items[i]);
    ares_destroy(channel);
    return lookup.resolution;
}
