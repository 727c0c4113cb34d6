# A suite is a folder of tests, linked into one runner with the passes of the program it is named for.
SUITES ?= $(foreach suite,common $(PROGRAMS) pipeline,$(if $(wildcard tests/$(suite)/*.c),$(suite)))
RUNNERS := $(SUITES:%=$(BUILD)/tests/%)

# Tests are short-lived and do little arithmetic, so they are built for the speed of building.
$(BUILD)/obj/tests/%.o: COMPILE += -O0

.PHONY: test
test: $(BINARIES) $(RUNNERS)
	@sh tests/run.sh "$(BUILD)" "$(ONLY)" $(SUITES)

$(RUNNERS): $(BUILD)/tests/%: $$(call folder,tests/$$*) $(call folder,tests/support) \
		$$(if $$(filter $$*,$(PROGRAMS)),$$(call passes,$$*)) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)
