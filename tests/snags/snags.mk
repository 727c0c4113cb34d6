# make snags builds build/tests/snags, which counts the false stops in any BSP.
.PHONY: snags
snags: $(BUILD)/tests/snags

$(BUILD)/obj/tests/support/slide.o: COMPILE += -O2

$(BUILD)/tests/snags: $(BUILD)/obj/tests/snags/main.o $(BUILD)/obj/tests/support/slide.o $(COMMON)
	@mkdir -p $(@D)
	$(LINK)
