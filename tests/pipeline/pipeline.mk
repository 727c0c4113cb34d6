# The direct tests against brushes are most of the work of a long run of random maps.
$(BUILD)/obj/tests/support/solid.o $(BUILD)/obj/tests/pipeline/hard_geometry.o: COMPILE += -O2

test: $(if $(filter pipeline,$(SUITES)),$(BUILD)/maps/wads)

# make pins renews the hashes of the samples' output; see samples.c.
.PHONY: pins
pins: $(BINARIES) $(BUILD)/tests/pipeline $(BUILD)/maps/wads
	@sh tests/run.sh "$(BUILD)" pipeline/samples.c pipeline >$(BUILD)/tests/pins.log || true
	@for map in $(sort $(SAMPLES)); do \
		cat $(BUILD)/tests/work/pipeline/samples.$${map}_*/pins || { cat $(BUILD)/tests/pins.log >&2; exit 1; }; \
	done >$(BUILD)/tests/samples.pins
	@diff tests/pipeline/samples.pins $(BUILD)/tests/samples.pins | sed -n 's/^> /renewed: /p'
	@cp $(BUILD)/tests/samples.pins tests/pipeline/samples.pins
