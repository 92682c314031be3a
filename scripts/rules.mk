# Set-up and the linters.

.PHONY: setup lint lint-format lint-tidy lint-python lint-shell

# Someone who only wants to run or install is spared the packages for tests and linters.
PACKAGE_LISTS := $(wildcard scripts/packages/*.txt)
ifeq ($(filter-out run install deb dist,$(or $(MAKECMDGOALS),run)),)
PACKAGE_LISTS := $(filter-out %/test.txt %/lint.txt,$(PACKAGE_LISTS))
endif
ifeq ($(MAKECMDGOALS),run)
PACKAGE_LISTS := $(filter-out %/views.txt,$(PACKAGE_LISTS))
endif

setup:
	@scripts/setup $(PACKAGE_LISTS)

include scripts/bcpackage/package.mk

code = $(sort $(shell find efi pmu bench tests scripts -type f -name '$(1)'))

lint: setup
	@$(MAKE) --no-print-directory lint-format lint-python lint-shell lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(call code,*.[ch]) $(call code,*.cpp)

lint-python:
	flake8 $(call code,*.py) scripts/barecycle
	cd scripts && mypy --strict --cache-dir ../build/mypy --scripts-are-modules . barecycle

lint-shell:
	shellcheck .ci/run scripts/setup tests/model/wrapper/* $(call code,*.sh) $(call code,*.bash)
