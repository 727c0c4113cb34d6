# Compiles every map of a folder, several at once, and only those that have changed:
#
#     make -j4 -O -f compile-maps.mk MAPS=maps
#
# Each map leaves a BSP, a preview, and each program's JSON. Names must hold no spaces.

MAPS ?= .
# The kinds of file to compile. Of two with one name, the earlier kind counts.
KINDS ?= map rmf jmf
WADS ?= $(wildcard $(MAPS)/*.wad $(MAPS)/*/*.wad)
# What comes before a program's name: a folder and a slash, or its PROGRAM_PREFIX.
TOOLS ?=
# For all four programs, and then for each.
FLAGS ?= -strict
CSG_FLAGS ?=
BSP_FLAGS ?=
VIS_FLAGS ?=
RAD_FLAGS ?= -extra

.PHONY: all
all: $(addsuffix .compiled,$(sort $(basename $(wildcard $(KINDS:%=$(MAPS)/*.%)))))

# The BSP cannot be the target: it is already new when vis or rad fails.
.SECONDEXPANSION:
%.compiled: $$(firstword $$(wildcard $$(addprefix $$*.,$(KINDS)))) \
		$$(wildcard $$*.rad $(MAPS)/lights.rad $(MAPS)/wad.cfg) $(WADS)
	$(TOOLS)csg $(FLAGS) $(CSG_FLAGS) -json $*.csg.json $<
	$(TOOLS)bsp $(FLAGS) $(BSP_FLAGS) -json $*.bsp.json $<
	$(TOOLS)vis $(FLAGS) $(VIS_FLAGS) -json $*.vis.json $<
	$(TOOLS)rad $(FLAGS) $(RAD_FLAGS) -json $*.rad.json -preview $*.png $<
	touch $@
