# make fuzz [FUZZERS='map wad'] [FUZZ_SECONDS=600] runs libFuzzer on each parser; it needs clang.
FUZZERS ?= map editor wad image bsp prt csg rad mdl
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzzers
fuzz: $(BINARIES) $(BUILD)/tests/fuzz_seeds
	$(MAKE) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(FUZZ_FLAGS)' fuzzers
	sh tests/fuzz/run.sh "$(BUILD)" $(FUZZ_SECONDS) $(FUZZERS)

fuzzers: $(FUZZERS:%=$(BUILD)/fuzzers/%)

$(BUILD)/tests/fuzz_seeds: $(call objects,tests/fuzz/seeds.c tests/support/specimen.c \
		tests/support/mapmaker.c tests/support/mdlmaker.c tests/support/editormaker.c \
		tests/support/imagemaker.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)

# The passes that each fuzzer reaches, beyond common/.
FUZZED_map = $(call passes,csg)
FUZZED_editor = $(call passes,csg)
FUZZED_rad = $(call passes,rad)
FUZZED_mdl = $(call passes,rad)
FUZZED_bsp = $(call passes,vis) $(call objects,rad/preview.c rad/bspx/stored.c)

$(BUILD)/fuzzers/%: $(call objects,tests/fuzz/%.c tests/fuzz/harness.c) $$(FUZZED_$$*) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer
