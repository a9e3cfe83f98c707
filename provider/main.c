#include "base/os.h"
#include "cli/cli.h"
#include "protocol/plugin.h"

#include <openssl/crypto.h>

/* Terraform shows its user what follows "panic: ". Otherwise a crash reads "did not respond". */
static const char crash_message[] =
    "panic: terraform-provider-propagation " PROVIDER_VERSION " crashed.\n"
    "This is a bug in the provider. It only reads, so nothing in Azure was changed by it.\n"
    "Please report it, with the configuration and the output of a run with TF_LOG=DEBUG.\n";

int main(int argc, char **argv)
{
    os_init(crash_message);
    /* The host's openssl.cnf is written for the host's OpenSSL, not for the one linked here. Other
     * threads may still be using the library at exit. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL);
    return argc == 1 && plugin_was_launched() ? plugin_main() : cli_main(argc, argv);
}
