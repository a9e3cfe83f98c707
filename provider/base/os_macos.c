#include "base/os.h"

#include <errno.h>
#include <openssl/x509.h>
#include <sys/event.h>
#include <unistd.h>

/* From the CoreFoundation and Security frameworks. They are declared here so that
 * `make check-macos` can compile this file without Apple's SDK. */
typedef const void *CFTypeRef;
long CFArrayGetCount(CFTypeRef array);
CFTypeRef CFArrayGetValueAtIndex(CFTypeRef array, long index);
const unsigned char *CFDataGetBytePtr(CFTypeRef data);
long CFDataGetLength(CFTypeRef data);
void CFRelease(CFTypeRef object);
CFTypeRef SecCertificateCopyData(CFTypeRef certificate);
CFTypeRef SecPolicyCreateBasicX509(void);
int32_t SecTrustCopyAnchorCertificates(CFTypeRef *certificates);
int32_t SecTrustCreateWithCertificates(CFTypeRef certificates, CFTypeRef policy, CFTypeRef *trust);
bool SecTrustEvaluateWithError(CFTypeRef trust, CFTypeRef *error);
int32_t SecTrustSettingsCopyCertificates(uint32_t domain, CFTypeRef *certificates);
enum { TRUST_DOMAIN_USER, TRUST_DOMAIN_ADMIN };

void os_await_parent_exit(void)
{
    /* Here poll does not report a closed pipe unless events are asked for. */
    pid_t parent = getppid();
    int queue = kqueue();
    if (queue < 0)
        memory_exhausted("file descriptors");
    struct kevent event;
    EV_SET(&event, parent, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
    if (parent == 1 || kevent(queue, &event, 1, NULL, 0, NULL) != 0)
        return;
    while (kevent(queue, NULL, 0, &event, 1, NULL) < 0 && errno == EINTR)
        continue;
}

void os_cond_init(pthread_cond_t *cond)
{
    pthread_cond_init(cond, NULL);
}

void os_cond_wait_ms(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t duration_ms)
{
    struct timespec span = {.tv_sec = duration_ms / 1000, .tv_nsec = duration_ms % 1000 * 1000000};
    pthread_cond_timedwait_relative_np(cond, mutex, &span);
}

static bool is_trusted(CFTypeRef certificate)
{
    CFTypeRef policy = SecPolicyCreateBasicX509();
    CFTypeRef trust = NULL;
    bool trusted = SecTrustCreateWithCertificates(certificate, policy, &trust) == 0 &&
                   SecTrustEvaluateWithError(trust, NULL);
    if (trust)
        CFRelease(trust);
    CFRelease(policy);
    return trusted;
}

static void add_and_release(X509_STORE *store, CFTypeRef certificates, bool may_be_distrusted)
{
    for (long i = 0; i < CFArrayGetCount(certificates); i++) {
        CFTypeRef certificate = CFArrayGetValueAtIndex(certificates, i);
        if (may_be_distrusted && !is_trusted(certificate))
            continue;
        CFTypeRef data = SecCertificateCopyData(certificate);
        const unsigned char *der = CFDataGetBytePtr(data);
        X509 *root = d2i_X509(NULL, &der, CFDataGetLength(data));
        if (root)
            X509_STORE_add_cert(store, root);
        X509_free(root);
        CFRelease(data);
    }
    CFRelease(certificates);
}

void os_load_system_roots(X509_STORE *store)
{
    CFTypeRef certificates;
    if (SecTrustCopyAnchorCertificates(&certificates) == 0)
        add_and_release(store, certificates, false);
    /* A company's own authorities. These lists also hold those that were marked "Never Trust". */
    for (uint32_t domain = TRUST_DOMAIN_USER; domain <= TRUST_DOMAIN_ADMIN; domain++)
        if (SecTrustSettingsCopyCertificates(domain, &certificates) == 0)
            add_and_release(store, certificates, true);
}
