/* Values as Terraform sends them. */
#include "acceptance/fuzz/fuzz.h"
#include "acceptance/fuzz/values.h"

/* msgpack-c reserves room for as many items as an array claims, and gives up if there is none. So
 * this target runs as under a memory cap. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    values_exercise(codec_read_msgpack, bytes, size);
    return 0;
}
