# The samples are copied to $(BUILD)/maps, beside their generated WADs, and compiled there.
SAMPLES := $(basename $(notdir $(wildcard maps/*.map)))
QUAKE_SAMPLES := chapel

tool = $(BUILD)/bin/$1$(EXE)

.PHONY: maps
maps: $(SAMPLES:%=$(BUILD)/maps/%.bsp)
	@echo "The samples and their previews are in $(BUILD)/maps."

$(BUILD)/maps/%.bsp: maps/%.map $$(wildcard maps/$$*.rad) $(BUILD)/maps/wads $(BINARIES)
	@cp $(filter maps/%,$^) $(@D)
	$(call tool,csg) $(if $(filter $*,$(QUAKE_SAMPLES)),,-nowadtextures) $(@D)/$*
	$(call tool,bsp) $(@D)/$*
	$(call tool,vis) $(@D)/$*
	$(call tool,rad) -extra -preview $(@D)/$*.png $(@D)/$*

# Redraws the pictures in rad's manual; ONLY=word, those whose name holds the word.
.PHONY: pictures
pictures: $(BUILD)/maps/wads $(BUILD)/tools/plate $(BINARIES)
	sh rad/pictures/draw.sh "$(BUILD)" "$(ONLY)"

$(BUILD)/tools/plate: $(call objects,maps/plate/main.c tests/support/mdlmaker.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)

# Stands for the four WADs.
$(BUILD)/maps/wads: $(BUILD)/tools/textures
	@mkdir -p $(@D)
	$< $(@D)
	@touch $@

$(BUILD)/tools/textures: $(call folder,maps/textures) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)
