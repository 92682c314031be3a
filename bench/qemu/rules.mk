# The plugin that `barecycle run` loads into QEMU to count instructions.

parts: build/parts/qemu-plugin.so

FLAGS_plugin := -O2 -g1 -fPIC -fvisibility=hidden -fno-stack-protector -fcf-protection=none
$(eval $(call compile_rules,plugin))

build/parts/qemu-plugin.so: $(call objects,plugin,bench/qemu/*.c)
	@mkdir -p $(@D)
	$(CC) -shared -o $@ $^ -lZydis
