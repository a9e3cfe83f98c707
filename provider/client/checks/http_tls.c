#include "client/checks/http_tls.h"

#include "base/encoding.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#define CA_CERTIFICATE "ca_certificate_pem"
#define CLIENT_CERTIFICATE "client_certificate_pem"
#define CLIENT_KEY "client_key_pem"

/* A kubeconfig, and so azurerm's kube_config, wraps each PEM text in base64. */
static const char *pem_text(struct arena *arena, const struct value *block, const char *name)
{
    const char *text = text_trim(arena, value_text(block, name));
    if (!text || text_contains_fold(text, "-----BEGIN "))
        return text;
    size_t size = 0;
    const unsigned char *unwrapped = base64_decode(arena, text, &size);
    return unwrapped ? (const char *)unwrapped : text;
}

static X509 *read_certificate(const char *pem, const struct path *at, const char *name,
                              struct diags *diags)
{
    if (!pem)
        return NULL;
    BIO *input = BIO_new_mem_buf(pem, -1);
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, (void *)"");
    BIO_free(input);
    if (!certificate)
        diag_invalid(diags, at, name,
                     "This is not a PEM certificate. Give the text itself, not a file's name.");
    return certificate;
}

static EVP_PKEY *read_key(const char *pem, const struct path *at, struct diags *diags)
{
    if (!pem)
        return NULL;
    BIO *input = BIO_new_mem_buf(pem, -1);
    /* The empty password keeps OpenSSL from asking for one on the terminal. */
    EVP_PKEY *key = PEM_read_bio_PrivateKey(input, NULL, NULL, (void *)"");
    BIO_free(input);
    if (!key)
        diag_invalid(diags, at, CLIENT_KEY,
                     "This is not an unencrypted PEM private key. Give the text itself, not a "
                     "file's name.");
    return key;
}

void http_tls_read(struct arena *arena, const struct value *block, const struct path *at,
                   struct diags *diags, struct http_request *request)
{
    request->ca_pem = pem_text(arena, block, CA_CERTIFICATE);
    request->client_cert_pem = pem_text(arena, block, CLIENT_CERTIFICATE);
    request->client_key_pem = pem_text(arena, block, CLIENT_KEY);

    /* An unknown value may yet turn out to be null. */
    if (request->client_cert_pem && !value_is_set(value_get(block, CLIENT_KEY)))
        diag_invalid(diags, at, CLIENT_CERTIFICATE, "A client certificate needs " CLIENT_KEY ".");
    if (request->client_key_pem && !value_is_set(value_get(block, CLIENT_CERTIFICATE)))
        diag_invalid(diags, at, CLIENT_KEY, "A client key needs " CLIENT_CERTIFICATE ".");
    if (!request->ca_pem && !request->client_cert_pem && !request->client_key_pem)
        return;

    X509_free(read_certificate(request->ca_pem, at, CA_CERTIFICATE, diags));
    X509 *certificate = read_certificate(request->client_cert_pem, at, CLIENT_CERTIFICATE, diags);
    EVP_PKEY *key = read_key(request->client_key_pem, at, diags);
    if (certificate && key && !X509_check_private_key(certificate, key))
        diag_invalid(diags, at, CLIENT_KEY, "This key does not belong to " CLIENT_CERTIFICATE ".");
    X509_free(certificate);
    EVP_PKEY_free(key);
    ERR_clear_error();
}
