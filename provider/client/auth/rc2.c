/* OpenSSL 3 keeps RC2 in a module that a static binary cannot load. The cipher's code is still in
 * libcrypto, and a copy made through the old interface runs without any module. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "client/auth/rc2.h"

#include <openssl/evp.h>
#include <openssl/pkcs12.h>
#include <pthread.h>

static EVP_CIPHER *rc2;

static int derive_key(EVP_CIPHER_CTX *decryption, const char *password, int password_size,
                      ASN1_TYPE *parameters, const EVP_CIPHER *unusable, const EVP_MD *digest,
                      int encrypts)
{
    (void)unusable;
    return PKCS12_PBE_keyivgen(decryption, password, password_size, parameters, rc2, digest,
                               encrypts);
}

static void enable_once(void)
{
    rc2 = EVP_CIPHER_meth_dup(EVP_rc2_40_cbc());
    if (rc2)
        EVP_PBE_alg_add_type(EVP_PBE_TYPE_OUTER, NID_pbe_WithSHA1And40BitRC2_CBC, -1, NID_sha1,
                             derive_key);
}

void rc2_bundles_enable(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, enable_once);
}
