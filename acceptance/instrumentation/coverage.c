/* The plugin leaves by _exit, which writes no counters. `make coverage` links this in its place. */

void write_counters(void) __asm__("__gcov_dump");
_Noreturn void real_exit(int status) __asm__("__real__exit");
_Noreturn void wrapped_exit(int status) __asm__("__wrap__exit");

void wrapped_exit(int status)
{
    write_counters();
    real_exit(status);
}
