# The library behind <benchmark/benchmark.h>. It is linked only with sources that use that header.

parts: $(patsubst bench/%,build/parts/%,$(wildcard bench/include/benchmark/*.h))
parts: build/parts/gbench.a

build/parts/gbench.a: $(call objects,linux,bench/gbench/*.[cS])
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcsD $@ $^
