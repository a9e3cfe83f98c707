#pragma once

/* Lets OpenSSL open PKCS#12 bundles whose certificates are encrypted with 40-bit RC2. That was the
 * default before OpenSSL 3 and still is on macOS, and azurerm reads them. */
void rc2_bundles_enable(void);
