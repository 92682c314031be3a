# `make benchmark` measures the product against its targets; PARTS="spread time" runs just those.

.PHONY: benchmark

benchmark: setup
	@scripts/setup tests/benchmark/packages.txt
	@$(SUBMAKE) -s parts build/benchmark/peer
	/usr/bin/python3 tests/benchmark/targets.py $(PARTS)

build/benchmark/peer: tests/benchmark/peer.cpp
	@mkdir -p $(@D)
	$(CXX) $(WARNINGS) -O2 -falign-loops=64 -o $@ $< -lbenchmark -lpthread
