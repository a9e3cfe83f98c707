/* Windows. The manifest in scripts/ makes UTF-8 the code page of the narrow functions. */
#include "base/os.h"

#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <wincrypt.h>
#include <winternl.h>

/* wincrypt.h has taken these names of OpenSSL's. */
#undef X509_NAME
#undef X509_EXTENSIONS
#undef PKCS7_SIGNER_INFO
#include <openssl/x509.h>

enum { OUTPUT_POLL_MS = 20, DEFAULT_COLUMNS = 80 };

static const char *crash_text;
static void (*stop_handler)(void);
static bool ignores_interrupt;

static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception)
{
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), crash_text, strlen(crash_text), &written, NULL);
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void os_init(const char *crash_message)
{
    crash_text = crash_message;
    SetUnhandledExceptionFilter(report_crash);
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    _setmode(_fileno(stdout), _O_BINARY);
}

/* Windows calls this on a new thread. */
static BOOL WINAPI on_console_event(DWORD event)
{
    bool is_interrupt = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (!is_interrupt || !ignores_interrupt)
        stop_handler();
    return TRUE;
}

void os_on_interrupt(void (*handler)(void))
{
    stop_handler = handler;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void os_on_terminate(void (*handler)(void))
{
    ignores_interrupt = true;
    os_on_interrupt(handler);
}

void os_await_parent_exit(void)
{
    PROCESS_BASIC_INFORMATION self = {0};
    NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &self, sizeof self,
                              NULL);
    DWORD parent_id = (DWORD)self.InheritedFromUniqueProcessId;
    HANDLE parent = OpenProcess(SYNCHRONIZE, FALSE, parent_id);
    if (parent)
        WaitForSingleObject(parent, INFINITE);
    else if (parent_id == 0 || GetLastError() != ERROR_INVALID_PARAMETER)
        Sleep(INFINITE); /* out of sight is not gone */
}

bool os_stderr_is_terminal(void)
{
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int os_terminal_columns(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen))
        return DEFAULT_COLUMNS;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

int64_t os_monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void os_cond_init(pthread_cond_t *cond)
{
    pthread_cond_init(cond, NULL);
}

void os_cond_wait_ms(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t duration_ms)
{
    struct timespec span = {duration_ms / 1000, (long)(duration_ms % 1000) * 1000000};
    pthread_cond_timedwait_relative_np(cond, mutex, &span);
}

const char *os_socket_path_create(void)
{
    return "";
}

void os_socket_path_remove(void)
{
}

/* Windows keeps roots for code signing and time stamps in the same store. */
static bool vouches_for_servers(const CERT_CONTEXT *root)
{
    SCOPED_ARENA(arena);
    DWORD size = 0;
    if (!CertGetEnhancedKeyUsage(root, 0, NULL, &size))
        return false;
    CERT_ENHKEY_USAGE *usage = arena_alloc(&arena, size);
    SetLastError(0);
    if (!CertGetEnhancedKeyUsage(root, 0, usage, &size))
        return false;
    if (usage->cUsageIdentifier == 0)
        return GetLastError() == (DWORD)CRYPT_E_NOT_FOUND; /* which means "every use" */
    for (DWORD i = 0; i < usage->cUsageIdentifier; i++)
        if (text_equal(usage->rgpszUsageIdentifier[i], szOID_PKIX_KP_SERVER_AUTH))
            return true;
    return false;
}

void os_load_system_roots(X509_STORE *store)
{
    HCERTSTORE roots = CertOpenSystemStoreA(0, "ROOT");
    if (!roots)
        return;
    for (const CERT_CONTEXT *root = NULL; (root = CertEnumCertificatesInStore(roots, root));) {
        const unsigned char *der = root->pbCertEncoded;
        X509 *certificate = d2i_X509(NULL, &der, (long)root->cbCertEncoded);
        if (certificate && vouches_for_servers(root))
            X509_STORE_add_cert(store, certificate);
        X509_free(certificate);
    }
    CertCloseStore(roots, 0);
}

/* Unlike Windows' own search, this never looks in the current directory, which a module fills. */
static const char *find_program(struct arena *arena, const char *name)
{
    static const char *const suffixes[] = {".exe", ".cmd", ".bat"};
    const char *search_path = getenv("PATH");
    struct text_list folders = text_split(arena, search_path ? search_path : "", ';');
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = text_replace(arena, folders.items[i], '"', "");
        bool is_absolute = folder[0] && (folder[1] == ':' || text_starts_fold(folder, "\\\\"));
        for (size_t j = 0; is_absolute && j < ARRAY_LENGTH(suffixes); j++) {
            const char *path = text_format(arena, "%s\\%s%s", folder, name, suffixes[j]);
            if (_access(path, F_OK) == 0)
                return path;
        }
    }
    return NULL;
}

/* The Azure CLI is a batch file, which only cmd.exe can run. Quotes make every character plain
 * text to it but those refused here, for which this returns NULL. */
static char *command_line(struct arena *arena, const char *program, const char *const *arguments)
{
    struct text_list words = {0};
    for (size_t i = 0; arguments[i]; i++) {
        const char *word = i == 0 ? program : arguments[i];
        if (strpbrk(word, "\"%\r\n") || text_ends_fold(word, "\\"))
            return NULL;
        text_list_add(arena, &words, text_format(arena, "\"%s\"", word));
    }
    char *line = text_join(arena, words, " ");
    if (text_ends_fold(program, ".exe"))
        return line;
    char system_folder[MAX_PATH] = "";
    GetSystemDirectoryA(system_folder, sizeof system_folder);
    return text_format(arena, "\"%s\\cmd.exe\" /d /v:off /s /c \"%s\"", system_folder, line);
}

static void close_handle(void *handle)
{
    CloseHandle(handle);
}

struct stream {
    HANDLE ours, theirs;
    char *text;
    size_t size;
};

static struct stream stream_open(struct arena *handles, char *text)
{
    struct stream stream = {.text = text};
    if (!CreatePipe(&stream.ours, &stream.theirs, NULL, 1 << 16))
        memory_exhausted("pipes");
    SetHandleInformation(stream.theirs, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    arena_defer(handles, close_handle, stream.ours);
    arena_defer(handles, close_handle, stream.theirs);
    return stream;
}

/* Reads what is there without blocking. False if that passes the limit. */
static bool stream_drain(struct stream *stream, size_t limit)
{
    DWORD size = 0;
    if (!PeekNamedPipe(stream->ours, NULL, 0, NULL, &size, NULL) || size == 0)
        return true;
    if (size > limit - stream->size)
        return false;
    if (ReadFile(stream->ours, stream->text + stream->size, size, &size, NULL))
        stream->size += size;
    return true;
}

/* The process and its children die when `handles` is released, or with this process. */
static HANDLE start_process(struct arena *handles, char *command, HANDLE output, HANDLE errors)
{
    HANDLE job = CreateJobObjectA(NULL, NULL);
    if (!job)
        return NULL;
    arena_defer(handles, close_handle, job);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);

    HANDLE inherited[] = {output, errors};
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXA startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdOutput = output,
                                              .hStdError = errors},
                              .lpAttributeList = arena_alloc(handles, size)};
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited, sizeof inherited, NULL, NULL);

    PROCESS_INFORMATION child;
    bool started =
        CreateProcessA(NULL, command, NULL, NULL, TRUE,
                       CREATE_SUSPENDED | CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT, NULL,
                       NULL, &startup.StartupInfo, &child);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    if (!started)
        return NULL;
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    arena_defer(handles, close_handle, child.hProcess);
    return child.hProcess;
}

struct os_program_result os_run_program(struct context *context, struct arena *arena,
                                        const char *const *arguments, size_t output_limit)
{
    SCOPED_ARENA(handles);
    struct os_program_result result = {.ending = PROGRAM_NOT_FOUND, .output = "", .errors = ""};
    const char *program = find_program(&handles, arguments[0]);
    if (!program)
        return result;
    char *command = command_line(&handles, program, arguments);
    if (!command)
        return (struct os_program_result){
            .ending = PROGRAM_EXITED,
            .exit_code = 1,
            .output = "",
            .errors = "not started, because its path or an argument holds a quote, a percent sign "
                      "or a line break, or ends in a backslash"};

    struct stream output = stream_open(&handles, arena_alloc(arena, output_limit + 1));
    struct stream errors = stream_open(&handles, arena_alloc(arena, output_limit + 1));
    HANDLE process = start_process(&handles, command, output.theirs, errors.theirs);
    if (!process)
        return result;

    result = (struct os_program_result){
        .ending = PROGRAM_ABANDONED, .output = output.text, .errors = errors.text};
    do {
        bool exited = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
        if (!stream_drain(&output, output_limit) || !stream_drain(&errors, output_limit))
            break;
        if (exited) {
            DWORD exit_code = 1;
            GetExitCodeProcess(process, &exit_code);
            result.ending = PROGRAM_EXITED;
            result.exit_code = (int)exit_code;
            break;
        }
    } while (context_sleep_until(context, os_monotonic_ms() + OUTPUT_POLL_MS));
    return result;
}
