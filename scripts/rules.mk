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
	@$(SUBMAKE) -k lint-format lint-python lint-shell lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(call code,*.[ch]) $(call code,*.cpp)

lint-python:
	flake8 scripts scripts/barecycle tests
	cd scripts && mypy --strict --cache-dir ../build/mypy --scripts-are-modules . barecycle

lint-shell:
	shellcheck .ci/run scripts/setup tests/model/wrapper/* $(call code,*.sh) $(call code,*.bash)

# One target a file, so that -j shares them out.
TIDIED := $(addprefix tidy/,$(wildcard $(addsuffix /*.c,efi pmu efi/* pmu/* bench/* bench/*/* tests/*)))
TIDY_FLAGS = $(LANGUAGE) $(EFI_INCLUDES) -Itests -Itests/model
tidy/efi/%: TIDY_FLAGS += -ffreestanding -fshort-wchar

.PHONY: $(TIDIED)
lint-tidy: $(TIDIED)
$(TIDIED): tidy/%:
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics
