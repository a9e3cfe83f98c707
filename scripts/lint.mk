# Formatters and linters. `make lint FILES="a.c b.py"` and `make format FILES=...` take only those.

FILES ?= $(shell find provider schema acceptance scripts examples .ci .github -type f 2>/dev/null)

C_FILES = $(filter %.c %.h,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_FILES = $(filter-out acceptance/tests/% acceptance/windows/% %/conftest.py,$(PYTHON_FILES))
SHELL_FILES = $(filter %.sh .ci/run,$(FILES))
WORKFLOW_FILES = $(filter .github/workflows/%,$(FILES))
# Another system's file needs that system's headers: its cross build checks it.
TIDY_FILES = $(filter-out $(filter-out $(OS_SOURCES_$(HOST_OS)),$(wildcard provider/base/os_*.c)), \
	$(filter %.c,$(FILES)))

.PHONY: lint lint-text format
lint: lint-text $(TIDY_FILES:%=build/tidy/%.ok)

lint-text: | build/setup/test build/setup/tools
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))
	$(if $(PYTHON_FILES),@$(TOOLS)/ruff check --quiet $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(TOOLS)/ruff format --quiet --diff $(PYTHON_FILES))
	$(if $(TYPED_FILES),@$(TOOLS)/mypy $(TYPED_FILES))
	$(if $(SHELL_FILES),@shellcheck --external-sources $(SHELL_FILES))
	$(if $(WORKFLOW_FILES),@$(TOOLS)/actionlint $(WORKFLOW_FILES))

# The object stands for the headers that the file includes.
build/tidy/%.c.ok: %.c build/dev/obj/%.o .clang-tidy | build/setup/test
	$(call announce,TIDY)
	$(QUIET)clang-tidy --quiet $< -- $(LANGUAGE) $(HOST_INCLUDES) -fno-caret-diagnostics
	@touch $@

format: | build/setup/test build/setup/tools
	$(if $(C_FILES),@clang-format -i $(C_FILES))
	$(if $(PYTHON_FILES),@$(TOOLS)/ruff check --quiet --select I --fix $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(TOOLS)/ruff format --quiet $(PYTHON_FILES))
