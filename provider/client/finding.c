#include "client/finding.h"

#include <string.h>

struct finding finding_revise(struct finding finding, enum answer answer, const char *what,
                              const char *advice)
{
    return (struct finding){.answer = answer,
                            .status = finding.status,
                            .code = finding.code,
                            .request_id = finding.request_id,
                            .what = what,
                            .advice = advice};
}

struct finding finding_copy(struct arena *arena, struct finding finding)
{
    finding.code = text_copy(arena, finding.code);
    finding.request_id = text_copy(arena, finding.request_id);
    finding.what = text_copy(arena, finding.what);
    finding.advice = text_copy(arena, finding.advice);
    return finding;
}

const char *finding_describe(struct arena *arena, struct finding finding)
{
    static const char *const plain[] = {[ANSWER_YES] = "yes",
                                        [ANSWER_NOT_YET] = "not yet",
                                        [ANSWER_NONE] = "no answer",
                                        [ANSWER_NEVER] = "refused"};
    const char *what = finding.what ? finding.what : plain[finding.answer];

    struct text_list facts = {0};
    if (finding.status)
        text_list_add(arena, &facts,
                      text_format(arena, "HTTP %ld%s%s", finding.status, finding.code ? " " : "",
                                  finding.code ? finding.code : ""));
    else if (finding.code)
        text_list_add(arena, &facts, finding.code);
    if (finding.request_id)
        text_list_add(arena, &facts, text_format(arena, "request ID %s", finding.request_id));
    return facts.count ? text_format(arena, "%s (%s)", what, text_join(arena, facts, ", ")) : what;
}

const char *finding_identifier(const char *text)
{
    enum { LONGEST = 80 };
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:";
    size_t length = text ? strspn(text, allowed) : 0;
    return length > 0 && length <= LONGEST && text[length] == '\0' ? text : NULL;
}
