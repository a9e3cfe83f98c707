#include "resources/notes.h"

#include "base/text.h"

#include <pthread.h>
#include <string.h>

struct note {
    struct note *older;
    enum note_kind kind;
    char about[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct note *newest;

void note_leave(enum note_kind kind, const char *about)
{
    if (!about)
        return;
    size_t size = strlen(about) + 1;
    struct note *note = memory_alloc(sizeof *note + size);
    note->kind = kind;
    memcpy(note->about, about, size);

    pthread_mutex_lock(&lock);
    note->older = newest;
    newest = note;
    pthread_mutex_unlock(&lock);
}

bool note_take(enum note_kind kind, const char *about)
{
    pthread_mutex_lock(&lock);
    struct note **link = &newest;
    while (*link && !((*link)->kind == kind && text_equal((*link)->about, about)))
        link = &(*link)->older;
    struct note *note = *link;
    bool found = note != NULL;
    if (found)
        *link = note->older;
    pthread_mutex_unlock(&lock);

    memory_free(note);
    return found;
}
