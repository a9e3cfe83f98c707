#include "acceptance/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

bool fuzz_is_one_line(struct arena *arena, const char *text)
{
    return text && text_equal(text, text_printable(arena, text, strlen(text)));
}
