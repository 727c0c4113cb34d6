# The direct tests against brushes are most of the work of a long run of random maps.
$(BUILD)/obj/tests/support/solid.o $(BUILD)/obj/tests/pipeline/hard_geometry.o: COMPILE += -O2
