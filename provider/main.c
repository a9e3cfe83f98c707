#include "base/os.h"
#include "cli/cli.h"
#include "protocol/plugin.h"

#include <openssl/ssl.h>

/* Terraform shows its user what follows "panic: ". Otherwise a crash reads "did not respond". */
static const char crash_message[] =
    "panic: terraform-provider-propagation " PROVIDER_VERSION " crashed.\n"
    "This is a bug in the provider. It only reads, so nothing in Azure was changed by it.\n"
    "Please report it, with the configuration and the output of a run with TF_LOG=DEBUG.\n";

/* OpenSSL decrypts in place, and by default leaves the result in its buffer. gRPC hides its
 * connections, so the option is set from the hook that OpenSSL calls for each new one. */
static void wipe_what_is_read(void *connection, void *data, CRYPTO_EX_DATA *all_data, int index,
                              long number, void *argument)
{
    (void)data, (void)all_data, (void)index, (void)number, (void)argument;
    SSL_set_options(connection, SSL_OP_CLEANSE_PLAINTEXT);
}

int main(int argc, char **argv)
{
    os_init(crash_message);
    /* The host's openssl.cnf is written for the host's OpenSSL, not for the one linked here. Other
     * threads may still be using the library at exit. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL);
    SSL_get_ex_new_index(0, NULL, wipe_what_is_read, NULL, NULL);
    return argc == 1 && plugin_was_launched() ? plugin_main() : cli_main(argc, argv);
}
