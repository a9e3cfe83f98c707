/* Runs a fuzz target on the files named, where there is no libFuzzer. */
#include "acceptance/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        static uint8_t contents[64 * 1024];
        (void)fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        size_t size = fread(contents, 1, sizeof contents, file);
        REQUIRE(feof(file));
        (void)fclose(file);

        /* In a block of its own size, so that a read past its end is caught. */
        SCOPED_ARENA(arena);
        LLVMFuzzerTestOneInput(memcpy(arena_alloc(&arena, size), contents, size), size);
    }
    return 0;
}
