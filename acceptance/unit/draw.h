/* Seeded choices for property tests, and cmocka with the headers that it needs first. */
#pragma once

#include "base/value.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

/* From 0 to `count` - 1. Each test program draws the same sequence in every run. */
size_t draw(size_t count);
