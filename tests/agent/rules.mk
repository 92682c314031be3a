# Where there is no Debian archive to fetch from, the tests that need these say that they are skipped.
test-slow: build/tests/fetched/complete

build/tests/fetched/complete: tests/agent/fetch.sh | setup
	rm -rf $(@D)
	-$< $(@D)
