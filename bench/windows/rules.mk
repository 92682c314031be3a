# The C runtime for code that was built for Windows. It is linked only with such code.

parts: build/parts/windows.o

build/parts/windows.o: $(call objects,linux,bench/windows/*.[cS])
	@mkdir -p $(@D)
	$(LD) -r -o $@ $^
