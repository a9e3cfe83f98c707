/* Lines for Terraform's log, written only when TF_LOG or TF_LOG_PROVIDER asks for them. Never pass
 * a secret, a token, a query string or a reply's body. */
#pragma once

#include "base/text.h"

enum log_level { LOG_LEVEL_TRACE, LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARN, LOG_LEVEL_OFF };

/* Call before any other thread starts. Until then nothing is logged. */
void log_init(void);

PRINTF_LIKE(2) void log_write(enum log_level level, const char *format, ...);
#define log_trace(...) log_write(LOG_LEVEL_TRACE, __VA_ARGS__)
#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
