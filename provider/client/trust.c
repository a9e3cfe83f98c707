#include "client/trust.h"

#include "base/os.h"

#include <dirent.h>
#include <openssl/err.h>
#include <openssl/x509.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef _WIN32
#define PATH_LIST_SEPARATOR ';'
#else
#define PATH_LIST_SEPARATOR ':'
#endif

static X509_STORE *store;
static atomic_bool file_is_unusable;

/* Every file, as Go reads it. OpenSSL's own lookup would see only hashed names. */
static void load_directory(struct arena *arena, const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    for (struct dirent *entry = readdir(directory); entry; entry = readdir(directory))
        X509_STORE_load_file(store, text_format(arena, "%s/%s", path, entry->d_name));
    closedir(directory);
}

static void load(void)
{
    store = X509_STORE_new();
    if (!store)
        memory_exhausted("memory");
    /* An intermediate or self-signed certificate may be the anchor, as it may be in Go. */
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);

    SCOPED_ARENA(scratch);
    const char *file = text_trim(&scratch, getenv("SSL_CERT_FILE"));
    const char *directories = text_trim(&scratch, getenv("SSL_CERT_DIR"));
    file_is_unusable = !text_is_empty(file) && !X509_STORE_load_file(store, file);
    struct text_list paths = text_split(&scratch, directories, PATH_LIST_SEPARATOR);
    for (size_t i = 0; i < paths.count; i++)
        load_directory(&scratch, paths.items[i]);
    if (text_is_empty(file) || text_is_empty(directories))
        os_load_system_roots(store);
    ERR_clear_error();
}

X509_STORE *trust_store(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return store;
}

const char *trust_advice(void)
{
    if (file_is_unusable)
        return "The file that SSL_CERT_FILE names is missing, or holds no PEM certificate.";
    return "If a proxy inspects TLS, or the cloud has its own certificate authority, name that "
           "authority in SSL_CERT_FILE or SSL_CERT_DIR.";
}
