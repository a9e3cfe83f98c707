/* What one attempt to learn something came to. Its text reaches logs, errors and progress lines,
 * so it never holds a secret, a query string or any of a reply's body but the error code. */
#pragma once

#include "base/text.h"
#include "client/answer.h"

struct finding {
    enum answer answer;
    /* The service itself said that there is no such thing. Only this is evidence of absence. */
    bool missing;
    /* A "no answer" because the reply passed a limit. If that repeats, waiting will not help. */
    bool over_limit;
    /* The HTTP status, or 0. A "never" with none is believed at once; one that a replica gave
     * must be repeated first. */
    long status;
    const char *code;       /* Azure's error code */
    const char *request_id; /* for Azure support */
    const char *what;       /* a clause, such as "Graph does not have it" */
    const char *advice;     /* whole sentences: the likely cause and its remedy */
};

/* How often a "never" from a replica, or a reply over a limit, must come before it is believed. */
#define REFUSALS_TO_BELIEVE 3

#define FINDING_YES ((struct finding){.answer = ANSWER_YES})
#define FINDING_INTERRUPTED                                                                        \
    ((struct finding){.answer = ANSWER_NONE, .what = "no reply came in time"})

/* The same exchange, judged anew. Clears `missing` and `over_limit`. */
struct finding finding_revise(struct finding finding, enum answer answer, const char *what,
                              const char *advice);

struct finding finding_copy(struct arena *arena, struct finding finding);

/* One line: "Graph does not have it (HTTP 404 Request_ResourceNotFound, request ID ...)". */
const char *finding_describe(struct arena *arena, struct finding finding);

/* `text` if it has the form of an error code or a request ID, else NULL. What a server sends passes
 * through this before it joins a finding. */
const char *finding_identifier(const char *text);
