# make          the four programs, in build/bin
# make maps     and the sample maps, in build/maps
# make pictures redraws those of rad's manual
# make test     and every test; ONLY=word runs those whose suite/file/name holds the word
# make install  under PREFIX; also uninstall, dist and windows
# make bench    see tests/bench; make fuzz, see tests/fuzz

BUILD ?= build
CFLAGS ?= -O2
PROGRAMS := csg bsp vis rad

# Needed whatever CFLAGS says: fused or rearranged arithmetic would change the output's bytes.
# Nothing reads errno or the floating-point flags after arithmetic, so sqrt and floor are inlined.
EXACT := -std=c11 -ffp-contract=off -fno-fast-math -fno-math-errno -fno-trapping-math
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wformat=2 -Wwrite-strings \
	-Wno-missing-field-initializers
COMPILE = $(CC) -I. $(CPPFLAGS) $(CFLAGS) $(EXACT) $(WARNINGS) $(STRICT) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm $(SYSTEM_LIBS)

TARGET := $(shell $(CC) -dumpmachine)
ifneq ($(findstring mingw,$(TARGET)),)
EXE := .exe
OTHER_SYSTEM := common/sys/posix.c
WARNINGS += -Wno-float-conversion # MinGW's own isfinite sets it off
SYSTEM_LIBS := -static -lshell32 -Wl,--stack,8388608
else
OTHER_SYSTEM := common/sys/windows.c
SYSTEM_LIBS := -pthread
endif

# Each *.simd.c is built once for every instruction set of the target; see common/simd/dispatch.h.
SIMD := plain $(if $(filter x86_64%,$(TARGET)),sse2 avx2) $(if $(filter aarch64% arm64%,$(TARGET)),neon)
SIMD_FLAGS_avx2 := -mavx2 -mbmi -mpopcnt
# Inlined, the plain kernels take longer to compile than all else together.
SIMD_FLAGS_plain := -fno-inline
ifdef EXE
# GCC cannot align the stack to 32 bytes on Windows, yet spills vectors as if it had.
SIMD_FLAGS_avx2 += -Wa,-muse-unaligned-vector-move
endif
# The x87 keeps more bits than a double has, which would change the output.
EXACT += $(if $(filter i386% i486% i586% i686%,$(TARGET)),-msse2 -mfpmath=sse)

sources = $(filter-out $(OTHER_SYSTEM),$(sort $(wildcard $1/*.c $1/*/*.c $1/*/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %.simd.c,$1)) \
	$(foreach set,$(SIMD),$(patsubst %.simd.c,$(BUILD)/obj/%.$(set).o,$(filter %.simd.c,$1)))
folder = $(call objects,$(call sources,$1))
passes = $(filter-out %/main.o,$(call folder,$1))

COMMON := $(BUILD)/libcommon.a
BINARIES := $(foreach program,$(PROGRAMS),$(if $(wildcard $(program)/main.c),$(BUILD)/bin/$(program)$(EXE)))

.PHONY: all install uninstall dist windows clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.SECONDARY:

all: $(BINARIES)

$(BINARIES): $(BUILD)/bin/%$(EXE): $$(call folder,$$*) $(COMMON)
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/flag_index.c: common/cli/flag_index.sh \
		$(shell grep -l 'const Option ' $(foreach program,$(PROGRAMS),$(call sources,$(program))))
	@mkdir -p $(@D)
	sh $< $(PROGRAMS) >$@

$(BUILD)/obj/flag_index.o: $(BUILD)/flag_index.c common/cli/run.h
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(COMMON): $(call folder,common) $(BUILD)/obj/flag_index.o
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

PREFIX ?= /usr/local
INSTALLED_BIN = $(DESTDIR)$(PREFIX)/bin
INSTALLED_STAND_INS = $(DESTDIR)$(PREFIX)/lib/brushwork
INSTALLED_DATA = $(DESTDIR)$(PREFIX)/share/brushwork
RELEASE := brushwork-$(shell sed -n 's/.*BRUSHWORK_VERSION "\(.*\)"/\1/p' common/version.h)

# Copies what mappers need besides the programs to the folder $1.
define copy_extras
mkdir -p "$1/editors"
cp -R maps/editors/. $(BUILD)/maps/tools_*.wad "$1/editors"
for folder in . common common/* $(PROGRAMS) $(PROGRAMS:%=%/*) maps tests tests/*; do \
	for page in $$folder/*.md $$folder/*.png; do \
		[ ! -f $$page ] || { mkdir -p "$1/manual/$$folder" && cp $$page "$1/manual/$$page"; } || exit; \
	done; \
done
endef

# The names of ericw-tools get a folder of their own, so that they replace no installed program.
install: $(BINARIES) $(BUILD)/maps/wads
	mkdir -p "$(INSTALLED_BIN)"
	for program in $(PROGRAMS); do \
		install -m 755 $(BUILD)/bin/$$program$(EXE) "$(INSTALLED_BIN)/$(PROGRAM_PREFIX)$$program$(EXE)" || exit; \
	done
	mkdir -p "$(INSTALLED_STAND_INS)"
	for pair in qbsp=bsp vis=vis light=rad; do \
		ln -sf "../../bin/$(PROGRAM_PREFIX)$${pair#*=}$(EXE)" "$(INSTALLED_STAND_INS)/$${pair%=*}$(EXE)" || exit; \
	done
	$(call copy_extras,$(INSTALLED_DATA))

uninstall:
	rm -f $(PROGRAMS:%="$(INSTALLED_BIN)/$(PROGRAM_PREFIX)%$(EXE)")
	rm -rf "$(INSTALLED_STAND_INS)" "$(INSTALLED_DATA)"

dist:
	rm -rf $(BUILD)/$(RELEASE)
	mkdir -p $(BUILD)/$(RELEASE)
	cp -R Makefile README.md .clang-format .clang-tidy common $(PROGRAMS) maps tests $(BUILD)/$(RELEASE)
	tar -C $(BUILD) -czf $(BUILD)/$(RELEASE).tar.gz $(RELEASE)
	rm -rf $(BUILD)/$(RELEASE)

MINGW ?= x86_64-w64-mingw32
WINDOWS_ZIP = $(BUILD)/$(RELEASE)-windows

windows: $(BUILD)/maps/wads
	$(MAKE) BUILD=$(BUILD)/windows CC=$(MINGW)-gcc AR=$(MINGW)-ar CFLAGS=-O2 LDFLAGS=-s all
	rm -rf $(WINDOWS_ZIP) $(WINDOWS_ZIP).zip
	$(call copy_extras,$(WINDOWS_ZIP))
	cp $(BUILD)/windows/bin/*.exe $(WINDOWS_ZIP)
	cp $(WINDOWS_ZIP)/bsp.exe $(WINDOWS_ZIP)/qbsp.exe
	cp $(WINDOWS_ZIP)/rad.exe $(WINDOWS_ZIP)/light.exe
	mv $(WINDOWS_ZIP)/editors/compile.bat $(WINDOWS_ZIP)
	cd $(BUILD) && zip -qr $(notdir $(WINDOWS_ZIP)).zip $(notdir $(WINDOWS_ZIP))

clean:
	rm -rf $(BUILD)

-include $(wildcard tests/*.mk tests/*/*.mk maps/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
