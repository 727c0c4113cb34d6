# make          the four programs, in build/bin
# make maps     and the sample maps, in build/maps
# make test     and every test; ONLY=word runs those whose suite/file/name holds the word

BUILD ?= build
CFLAGS ?= -O2 -g
PROGRAMS := csg bsp vis rad

# Needed whatever CFLAGS says: fused or rearranged arithmetic would change the output's bytes.
EXACT := -std=c11 -ffp-contract=off -fno-fast-math -fno-math-errno
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wformat=2 -Wwrite-strings \
	-Wno-missing-field-initializers
COMPILE = $(CC) -I. $(CPPFLAGS) $(CFLAGS) $(EXACT) $(WARNINGS) $(STRICT) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm $(SYSTEM_LIBS)

TARGET := $(shell $(CC) -dumpmachine)
ifneq ($(findstring mingw,$(TARGET)),)
EXE := .exe
OTHER_SYSTEM := common/sys/posix.c
SYSTEM_LIBS := -static -lshell32 -Wl,--stack,8388608
else
OTHER_SYSTEM := common/sys/windows.c
SYSTEM_LIBS := -pthread
endif

# Each *.simd.c is built once for every instruction set of the target; see common/simd/dispatch.h.
SIMD := plain $(if $(filter x86_64%,$(TARGET)),sse2 avx2) $(if $(filter aarch64% arm64%,$(TARGET)),neon)
SIMD_FLAGS_avx2 := -mavx2 -mbmi -mpopcnt

sources = $(filter-out $(OTHER_SYSTEM),$(sort $(wildcard $1/*.c $1/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %.simd.c,$1)) \
	$(foreach set,$(SIMD),$(patsubst %.simd.c,$(BUILD)/obj/%.$(set).o,$(filter %.simd.c,$1)))
folder = $(call objects,$(call sources,$1))
passes = $(filter-out %/main.o,$(call folder,$1))

COMMON := $(BUILD)/libcommon.a
BINARIES := $(foreach program,$(PROGRAMS),$(if $(wildcard $(program)/main.c),$(BUILD)/bin/$(program)$(EXE)))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.SECONDARY:

all: $(BINARIES)

$(BINARIES): $(BUILD)/bin/%$(EXE): $$(call folder,$$*) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)

$(COMMON): $(call folder,common)
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

define simd_rule
$(BUILD)/obj/%.$1.o: %.simd.c
	@mkdir -p $$(@D)
	$$(COMPILE) -DSIMD_BUILD_$1 $(SIMD_FLAGS_$1) -c $$< -o $$@
endef
$(foreach set,$(SIMD),$(eval $(call simd_rule,$(set))))

clean:
	rm -rf $(BUILD)

-include $(wildcard tests/*.mk tests/*/*.mk maps/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
