# The programs that the torture and clock tests run, whichever binary is under test.

TORTURE_DRIVER := build/asan/bin/acceptance/torture/driver
$(TORTURE_DRIVER): EXTRA_LIBS := -Wl,--wrap=os_monotonic_ms,--wrap=os_cond_wait_ms,--wrap=http_send
acceptance-needs: $(TORTURE_DRIVER)

# libfaketime cannot reach into a static binary.
acceptance-needs: build/dev/$(PROGRAM)
