# The reference pages, from the schema tables, examples/ and templates/.

DOCS_GENERATOR := build/dev/bin/scripts/docs
REFERENCE_PAGES := index.md resources actions

.PHONY: docs docs-current build/docs
build/docs: $(DOCS_GENERATOR)
	@rm -rf $@ && mkdir -p $@/resources $@/actions
	@$< $@

docs: build/docs
	@mkdir -p docs && rm -rf $(REFERENCE_PAGES:%=docs/%)
	cp -R $(REFERENCE_PAGES:%=$</%) docs

checks: docs-current
docs-current: build/docs
	@for page in $(REFERENCE_PAGES); do \
		diff -ruN docs/$$page $</$$page || { echo "docs/$$page is stale. Run make docs."; exit 1; }; \
	done
