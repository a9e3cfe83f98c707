/* Stored state, which anyone may have edited. */
#include "acceptance/fuzz/fuzz.h"
#include "acceptance/fuzz/values.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    values_exercise(codec_read_json, bytes, size);
    return 0;
}
