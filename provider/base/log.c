#include "base/log.h"

#include "base/json.h"

#include <stdio.h>
#include <stdlib.h>

#define LONGEST_MESSAGE 8192

static const char *const level_names[] = {"trace", "debug", "info", "warn"};
static enum log_level threshold = LOG_LEVEL_OFF;

void log_init(void)
{
    const char *wanted = getenv("TF_LOG_PROVIDER");
    if (text_is_empty(wanted))
        wanted = getenv("TF_LOG");
    if (text_is_empty(wanted) || text_equal_fold(wanted, "off") || text_equal_fold(wanted, "error"))
        return;
    threshold = LOG_LEVEL_TRACE; /* as Terraform reads "json" and any name that it does not know */
    for (size_t i = 0; i < ARRAY_LENGTH(level_names); i++)
        if (text_equal_fold(wanted, level_names[i]))
            threshold = (enum log_level)i;
}

void log_write(enum log_level level, const char *format, ...)
{
    if (level < threshold)
        return;
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(&scratch, format, arguments);
    va_end(arguments);

    /* No "@timestamp": Terraform stamps each line as it arrives. */
    cJSON *line = json_own(&scratch, cJSON_CreateObject());
    cJSON_AddStringToObject(line, "@level", level_names[level]);
    cJSON_AddStringToObject(line, "@message", text_printable(&scratch, message, LONGEST_MESSAGE));
    (void)fputs(text_format(&scratch, "%s\n", json_print(&scratch, line)), stderr);
}
