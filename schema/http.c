#include "schema/http.h"

#include "client/checks/http.h"

static const char *validate_status(struct arena *arena, const struct value *value)
{
    (void)arena;
    bool valid =
        value->number >= 200 && value->number <= 599 && value->number == (int)value->number;
    return valid ? NULL : "A status code is a whole number from 200 to 599.";
}

static const struct attribute attributes[] = {
    {"url", TYPE_STRING, ATTR_REQUIRED,
     .doc = "An `https` or `http` URL. It never gets an Azure token, and redirects are not "
            "followed. Evidence, logs and errors show it without its user-info and query."},
    {"method", TYPE_STRING, ATTR_OPTIONAL,
     .doc = "Default: `GET`. The request is sent many times, so it must change nothing."},
    {"headers", TYPE_STRING_MAP, ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "Request headers by name. Spaces and line ends around a value are dropped."},
    {"body", TYPE_STRING, ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "The request's body. JSON is sent as `application/json` unless `headers` has a "
            "`Content-Type`."},
    {"status_codes", TYPE_NUMBER_SET, ATTR_OPTIONAL, validate_status,
     .doc = "The statuses that count as ready. Default: any from 200 to 299. Any other but 429 is "
            "a miss, as are a failed connection and an untrusted certificate. Only when fewer than "
            "one request in five has met a 5xx or a failed connection, for a minute since the "
            "first success, do those stop counting, with a warning."},
    {"body_contains", TYPE_STRING, ATTR_OPTIONAL,
     .doc = "Text that the reply's body must contain, in the same case."},
    {"ca_certificate_pem", TYPE_STRING, ATTR_OPTIONAL,
     .doc = "The authorities to trust in place of the system's. This and the client's certificate "
            "and key are PEM, plain or wrapped in base64 as in a kubeconfig."},
    {"client_certificate_pem", TYPE_STRING, ATTR_OPTIONAL,
     .doc = "A client certificate, followed by any intermediates. Needs `client_key_pem`."},
    {"client_key_pem", TYPE_STRING, ATTR_OPTIONAL | ATTR_SENSITIVE,
     .doc = "The client certificate's private key, unencrypted."},
    {0},
};

const struct block http_block = {attributes, .read_check = http_check_read};
