#include "protocol/certificate.h"

#include "base/encoding.h"
#include "base/text.h"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

/* Wide, so that no jump of the clock breaks the connection. The key dies with the process. */
#define VALID_DAYS_EITHER_WAY 3650

static bool fill_in(X509 *x509, EVP_PKEY *key)
{
    X509_NAME *name = X509_get_subject_name(x509);
    /* Terraform checks the alternative name, and ignores the common one. */
    X509_EXTENSION *host = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "DNS:localhost");
    bool filled = host && X509_set_version(x509, X509_VERSION_3) &&
                  ASN1_INTEGER_set(X509_get_serialNumber(x509), 1) &&
                  X509_time_adj_ex(X509_getm_notBefore(x509), -VALID_DAYS_EITHER_WAY, 0, NULL) &&
                  X509_time_adj_ex(X509_getm_notAfter(x509), VALID_DAYS_EITHER_WAY, 0, NULL) &&
                  X509_NAME_add_entry_by_NID(name, NID_commonName, MBSTRING_ASC,
                                             (const unsigned char *)"localhost", -1, -1, 0) &&
                  X509_set_issuer_name(x509, name) && X509_set_pubkey(x509, key) &&
                  X509_add_ext(x509, host, -1) && X509_sign(x509, key, EVP_sha256()) > 0;
    X509_EXTENSION_free(host);
    return filled;
}

static const char *take_text(struct arena *arena, BIO *buffer)
{
    char *bytes = NULL;
    long size = BIO_get_mem_data(buffer, &bytes);
    const char *text = text_copy_bytes(arena, bytes, (size_t)size);
    BIO_reset(buffer);
    return text;
}

bool certificate_create(struct arena *arena, struct certificate *certificate)
{
    EVP_PKEY *key = EVP_EC_gen("P-256"); /* an RSA key would take 100 ms at every start */
    X509 *x509 = X509_new();
    BIO *buffer = BIO_new(BIO_s_secmem());
    unsigned char *der = NULL;
    int der_size = key && x509 && buffer && fill_in(x509, key) ? i2d_X509(x509, &der) : 0;

    bool created = der_size > 0 && PEM_write_bio(buffer, PEM_STRING_X509, "", der, der_size);
    if (created) {
        certificate->handshake_text = base64_encode(arena, der, (size_t)der_size, BASE64_STANDARD);
        certificate->certificate_pem = take_text(arena, buffer);
        created = PEM_write_bio_PrivateKey(buffer, key, NULL, NULL, 0, NULL, NULL);
        certificate->key_pem = take_text(arena, buffer);
    }
    OPENSSL_free(der);
    BIO_free(buffer);
    X509_free(x509);
    EVP_PKEY_free(key);
    return created;
}
