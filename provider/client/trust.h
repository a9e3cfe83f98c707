#pragma once

#include <openssl/types.h>

/* The certificate authorities to trust, read once, on first use, and shared by every connection.
 * As in azurerm, SSL_CERT_FILE and SSL_CERT_DIR add to the system's, and both together replace
 * them. */
X509_STORE *trust_store(void);

/* What to do about a certificate that the store did not trust. */
const char *trust_advice(void);
