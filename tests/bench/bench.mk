# make bench [MAPS=samples|generated|FOLDER] [PEERS="FOLDER..."] [BENCH="-runs 3 -rad -extra"]
MAPS ?= samples
BENCH_FOLDER = $(if $(filter samples,$(MAPS)),$(BUILD)/maps,$(if $(filter generated,$(MAPS)),$(BUILD)/generated,$(MAPS)))

.PHONY: bench
bench: $(BINARIES) $(BUILD)/tools/bench $(if $(filter samples,$(MAPS)),maps) \
		$(if $(filter generated,$(MAPS)),$(BUILD)/generated/hall_quake.map)
	@mkdir -p $(BUILD)/bench
	@$(BUILD)/tools/bench $(BENCH) $(PEERS:%=-peer %) $(BUILD)/bin "$(BENCH_FOLDER)" $(BUILD)/bench

$(BUILD)/generated/hall_quake.map: $(BUILD)/tools/generate
	@mkdir -p $(@D)
	$< $(@D)

$(BUILD)/tools/generate: $(call objects,tests/bench/generate.c tests/support/mapmaker.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/tools/bench: $(call objects,tests/bench/bench.c tests/bench/stopwatch.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)
