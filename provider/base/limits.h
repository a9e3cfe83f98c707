/* Limits on what arrives from outside. docs/guides/limits.md states them for users. */
#pragma once

#define LIMIT_REPLY_BYTES ((size_t)8 * 1024 * 1024)
#define LIMIT_REPLY_HEADER_BYTES ((size_t)256 * 1024)
#define LIMIT_PAGES 200
#define LIMIT_LIST_BYTES ((size_t)32 * 1024 * 1024)
#define LIMIT_LIST_VALUES 1000000
#define LIMIT_ID_BYTES 4096
#define LIMIT_CHECKS 10000
#define LIMIT_SIGN_IN_IDS 1000      /* they form a chain, which is walked by recursion */
#define LIMIT_CONTAINS_VALUES 10000 /* objects out of order are each compared with every other */
#define LIMIT_FILE_BYTES ((size_t)1024 * 1024)
#define LIMIT_MESSAGE_BYTES (64 * 1024 * 1024)
