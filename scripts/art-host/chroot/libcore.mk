# The native half of the class library. Runs in libcore's source folder.

LIB := /build/vm/lib64
OBJ := /build/obj/libcore
SHIM := /build/recipe/shim

FLAGS := -O1 -fPIC -w -Wno-invalid-partial-specialization -DNDEBUG -DLINUX -D_GNU_SOURCE -D_LARGEFILE64_SOURCE \
  -DU_USING_ICU_NAMESPACE=0 -I/usr/include/android -I/usr/include/android/nativehelper -Iluni/src/main/native \
  -I/build/external/fdlibm -I$(SHIM)
LINK = clang++ -fuse-ld=lld -shared -Wl,-z,defs,-Bsymbolic,-soname,$(@F) -L/usr/lib/x86_64-linux-gnu/android \
  -L$(LIB) -o $@ $(filter %.o,$^) -llog -lpthread
SHARED := -landroidio -lbase -lnativehelper -lcrypto -licuuc -lz -ldl

sources = $(addprefix $(1)/,$(shell grep -oE '"\w+\.(c|cpp)"' $(1)/Android.bp | tr -d '"' \
  | grep -v ^AsynchronousCloseMonitor))
objects = $(patsubst %,$(OBJ)/%.o,$(1))

.PHONY: all
all: $(LIB)/libjavacore.so $(LIB)/libopenjdk.so

$(LIB)/libandroidio.so: $(call objects,luni/src/main/native/AsynchronousCloseMonitor.cpp)
	$(LINK)

$(LIB)/libjavacore.so: $(LIB)/libandroidio.so $(call objects,$(call sources,luni/src/main/native) \
  dalvik/src/main/native/org_apache_harmony_dalvik_NativeTestTarget.cpp)
	$(LINK) $(SHARED) -lexpat -licui18n -lziparchive

$(LIB)/libopenjdk.so: $(LIB)/libandroidio.so $(call objects,$(call sources,ojluni/src/main/native))
	$(LINK) $(SHARED) -lopenjdkjvm -lm

$(OBJ)/%.cpp.o: %.cpp
	@mkdir -p $(@D)
	@clang++ -std=gnu++17 -include $(SHIM)/compat.h $(FLAGS) -c $< -o $@

$(OBJ)/%.c.o: %.c
	@mkdir -p $(@D)
	@clang -std=gnu99 -fcommon $(FLAGS) -c $< -o $@
