#include "client/auth/pkcs12.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/limits.h"
#include "client/auth/rc2.h"

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <string.h>

#define ASSERTION_LIFETIME_S 600
#define FROM_PEM "`openssl pkcs12 -export -in cert.pem -inkey key.pem -out cert.pfx`"

struct certificate {
    PKCS12 *bundle;
    EVP_PKEY *key;
    X509 *leaf;
};

static void certificate_release(void *handle)
{
    struct certificate *certificate = handle;
    PKCS12_free(certificate->bundle);
    EVP_PKEY_free(certificate->key);
    X509_free(certificate->leaf);
}

static bool unlock(struct certificate *certificate, const char *password)
{
    return PKCS12_parse(certificate->bundle, password, &certificate->key, &certificate->leaf, NULL);
}

/* Empties OpenSSL's queue of errors. */
static bool met_unsupported_cipher(void)
{
    bool unsupported = false;
    for (unsigned long error; (error = ERR_get_error()) != 0;)
        unsupported |= ERR_GET_REASON(error) == ERR_R_UNSUPPORTED;
    return unsupported;
}

static const char *read_bundle(struct arena *arena, const unsigned char *bytes, size_t size,
                               const char *password, struct certificate *certificate)
{
    if (size > LIMIT_FILE_BYTES)
        return "The certificate is larger than 1 MiB.";
    rc2_bundles_enable();
    certificate->bundle = d2i_PKCS12(NULL, &bytes, (long)size);
    if (!certificate->bundle)
        return "The certificate is not a PKCS#12 (.pfx) bundle. To make one from PEM files, "
               "run " FROM_PEM ".";
    /* A password may really end in a space, but more often it has picked up a line end. */
    if (!unlock(certificate, password) && !unlock(certificate, text_trim(arena, password)))
        return met_unsupported_cipher()
                   ? "The certificate is encrypted with an obsolete cipher such as RC4. Convert "
                     "it with `openssl pkcs12 -legacy -in old.pfx -nodes -out all.pem`, then "
                     "`openssl pkcs12 -export -in all.pem -out new.pfx`, and delete all.pem."
                   : "client_certificate_password does not open the certificate.";
    if (!certificate->key || !certificate->leaf)
        return "The PKCS#12 bundle must hold a certificate and its private key.";
    if (!EVP_PKEY_is_a(certificate->key, "RSA"))
        return "The certificate's key is not an RSA key, which Entra requires.";
    return NULL;
}

const char *certificate_open(struct arena *arena, const void *pkcs12, size_t size,
                             const char *password, const struct certificate **certificate)
{
    struct certificate *opened = ARENA_NEW(arena, struct certificate);
    arena_defer(arena, certificate_release, opened);
    const char *problem = read_bundle(arena, pkcs12, size, password, opened);
    ERR_clear_error();
    *certificate = problem ? NULL : opened;
    return problem;
}

const char *certificate_open_base64(struct arena *arena, const char *base64, const char *password,
                                    const struct certificate **certificate)
{
    size_t size;
    const unsigned char *bytes = base64_decode(arena, text_trim(arena, base64), &size);
    if (bytes)
        return certificate_open(arena, bytes, size, password, certificate);
    *certificate = NULL;
    return "The certificate must be a PKCS#12 (.pfx) bundle in base64, as filebase64() gives it. "
           "To make a bundle from PEM files, run " FROM_PEM ".";
}

static const char *encode(struct arena *arena, const char *text)
{
    return base64_encode(arena, text, strlen(text), BASE64_URL);
}

static const char *assertion_claims(struct arena *arena, const char *client_id, const char *url,
                                    int64_t unix_s)
{
    cJSON *claims = json_own(arena, cJSON_CreateObject());
    cJSON_AddStringToObject(claims, "aud", url);
    cJSON_AddStringToObject(claims, "iss", client_id);
    cJSON_AddStringToObject(claims, "sub", client_id);
    cJSON_AddStringToObject(claims, "jti", guid_random(arena));
    cJSON_AddNumberToObject(claims, "iat", (double)unix_s);
    cJSON_AddNumberToObject(claims, "nbf", (double)unix_s);
    cJSON_AddNumberToObject(claims, "exp", (double)(unix_s + ASSERTION_LIFETIME_S));
    return json_print(arena, claims);
}

static const char *sign(struct arena *arena, EVP_PKEY *key, const char *text)
{
    size_t size = (size_t)EVP_PKEY_get_size(key);
    unsigned char *signature = arena_alloc(arena, size);
    EVP_MD_CTX *signer = EVP_MD_CTX_new();
    bool done =
        signer && EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestSign(signer, signature, &size, (const unsigned char *)text, strlen(text)) == 1;
    EVP_MD_CTX_free(signer);
    ERR_clear_error();
    return done ? base64_encode(arena, signature, size, BASE64_URL) : NULL;
}

/* RS256 and the SHA-1 thumbprint are what azurerm uses, so they work wherever it does. */
const char *certificate_assertion(struct arena *arena, const struct certificate *certificate,
                                  const char *client_id, const char *url, int64_t unix_s)
{
    unsigned char thumbprint[EVP_MAX_MD_SIZE];
    unsigned size;
    if (!X509_digest(certificate->leaf, EVP_sha1(), thumbprint, &size))
        return NULL;
    const char *header = text_format(arena, "{\"alg\":\"RS256\",\"typ\":\"JWT\",\"x5t\":\"%s\"}",
                                     base64_encode(arena, thumbprint, size, BASE64_URL));
    const char *signed_part =
        text_format(arena, "%s.%s", encode(arena, header),
                    encode(arena, assertion_claims(arena, client_id, url, unix_s)));
    const char *signature = sign(arena, certificate->key, signed_part);
    return signature ? text_format(arena, "%s.%s", signed_part, signature) : NULL;
}
