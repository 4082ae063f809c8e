# The compiler, dex2oat and dalvikvm, linked against Debian's libart. Runs in ART's source folder.

VM := /build/vm
OBJ := /build/obj
SHIM := /build/recipe/shim
ANDROID_LIBS := /usr/lib/x86_64-linux-gnu/android

# Those that Debian's libart was built with: the two share the layout of their classes.
DEFINES := NDEBUG ART_BASE_ADDRESS=0x60000000 ART_BASE_ADDRESS_MAX_DELTA=0x1000000 \
  ART_BASE_ADDRESS_MIN_DELTA=-0x1000000 ART_DEFAULT_COMPACT_DEX_LEVEL=fast ART_DEFAULT_GC_TYPE_IS_CMS \
  ART_ENABLE_ADDRESS_SANITIZER=1 ART_ENABLE_CODEGEN_x86 ART_ENABLE_CODEGEN_x86_64 ART_FRAME_SIZE_LIMIT=1736 \
  ART_READ_BARRIER_TYPE_IS_BAKER=1 ART_USE_READ_BARRIER=1 IMT_SIZE=43 USE_D8_DESUGAR=1 \
  $(foreach isa,arm arm64 x86 x86_64,ART_STACK_OVERFLOW_GAP_$(isa)=8192) \
  $(foreach isa,mips mips64,ART_STACK_OVERFLOW_GAP_$(isa)=16384) __STDC_CONSTANT_MACROS __STDC_FORMAT_MACROS
INCLUDES := . /usr/include/android /usr/include/android/nativehelper cmdline compiler dex2oat dex2oat/include \
  dexlayout disassembler runtime libartbase libartpalette/include libdexfile libdexfile/external/include \
  libelffile libprofile sigchainlib /build/libcore/ojluni/src/main/native /build
COMPILE := clang++ -include $(SHIM)/compat.h -std=gnu++17 -O1 -fPIC -fno-rtti -fno-exceptions -w -Umips \
  $(addprefix -D,$(DEFINES)) $(addprefix -I,$(INCLUDES))
LINK := clang++ -fuse-ld=lld -L$(ANDROID_LIBS) -L$(VM)/lib64
LINK_COMPILER = $(LINK) -shared -Wl,-z,defs,-Bsymbolic,-soname,libart-compiler.so -lart -lbase -ldl -lpthread

# A module's sources, without tests, other tools and other CPUs.
LEFT_OUT := _test|test_|_main|dexdiag|operator_out|xz_utils|_arm|arm/|arm64|mips|(nodes|simplifier)_shared
sources = $(addprefix $(1)/,$(shell grep -oE '"[a-z0-9_/]+\.cc"' $(1)/Android.bp | tr -d '"' \
  | grep -vE '$(LEFT_OUT)' | sort -u))
objects = $(patsubst %.cc,$(OBJ)/%.o,$(1))
COMPILER := $(call objects,$(call sources,compiler) $(call sources,libelffile) compiler_enums.cc no_xz.cc)
DEX2OAT := $(call objects,$(call sources,dex2oat) $(call sources,dexlayout) dex2oat_enums.cc)

vpath no_xz.cc $(SHIM)
$(shell mkdir -p $(OBJ) $(VM)/bin $(VM)/lib64)

.PHONY: all faulty
all: $(VM)/bin/dalvikvm $(VM)/bin/dex2oat $(VM)/lib64/libopenjdkjvm.so

$(VM)/lib64/libart-compiler.so: $(COMPILER)
	$(LINK_COMPILER) -o $@ $^

$(VM)/bin/dex2oat: $(DEX2OAT) $(VM)/lib64/libart-compiler.so
	$(LINK) -pie -o $@ $(DEX2OAT) -lsigchain -lart-compiler -lart -lbase -lcrypto -lz -llz4 -ldl -lpthread

# libart aborts unless libnativehelper was loaded under Android's name for it, without Debian's ".0".
# Linking against an empty library of that name makes the loader ask for it.
$(VM)/bin/dalvikvm: $(OBJ)/dalvikvm/dalvikvm.o
	$(LINK) -shared -Wl,-soname,libnativehelper.so -o $(OBJ)/name.so -x c /dev/null
	$(LINK) -pie -o $@ $^ -Wl,--no-as-needed -lsigchain $(OBJ)/name.so -lnativehelper -llog -ldl -lpthread

$(VM)/lib64/libopenjdkjvm.so: $(OBJ)/openjdkjvm/OpenjdkJvm.o
	$(LINK) -shared -Wl,-z,defs,-soname,$(@F) -o $@ $^ -lart -lbase -lnativehelper -ldl -lpthread

# The compiler with $(FAULT)/faulty.cc in place of the source $(REPLACES).
faulty:
	$(COMPILE) -iquote $(dir $(REPLACES)) -c $(FAULT)/faulty.cc -o $(FAULT)/faulty.o
	$(LINK_COMPILER) -o $(FAULT)/libart-compiler.so $(FAULT)/faulty.o \
	  $(filter-out $(call objects,$(REPLACES)),$(COMPILER))

# Parsing these headers is most of the work of compiling an optimisation pass.
$(OBJ)/common.pch:
	printf '#include "%s"\n' optimizing/nodes.h art_method-inl.h class_linker-inl.h mirror/class-inl.h \
	  mirror/object-inl.h scoped_thread_state_change-inl.h > common.h
	$(COMPILE) -fpch-instantiate-templates -x c++-header common.h -o $@

# A few passes do not compile with those headers in front.
$(OBJ)/compiler/optimizing/%.o: compiler/optimizing/%.cc $(OBJ)/common.pch
	@mkdir -p $(@D)
	@$(COMPILE) -include-pch $(OBJ)/common.pch -c $< -o $@ || $(COMPILE) -c $< -o $@

$(OBJ)/%.o: %.cc
	@mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

compiler_enums.cc:
	python3 tools/generate_operator_out.py compiler $(addprefix compiler/,driver/compiler_options.h \
	  linker/linker_patch.h optimizing/locations.h optimizing/optimizing_compiler_stats.h) > $@

dex2oat_enums.cc:
	python3 tools/generate_operator_out.py dex2oat $(addprefix dex2oat/,dex/dex_to_dex_compiler.h \
	  driver/compiler_driver.h linker/image_writer.h) > $@
