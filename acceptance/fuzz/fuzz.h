/* What the fuzz targets share. Each is linked with libFuzzer, or with replay.c. */
#pragma once

#include "base/text.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A property that must hold for every input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Valid UTF-8 with no control character. */
bool fuzz_is_one_line(struct arena *arena, const char *text);
