# One Makefile for the whole tree. Each folder lists its files in its own sources.am.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir) -I$(srcdir)/tests $(LIBRARY_CPPFLAGS)
# Arithmetic must give Java's results: integers wrap, and a * b + c rounds twice.
LANGUAGE = -std=gnu11 -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-math-errno -pthread
WARNINGS = -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)
AM_CFLAGS = $(LANGUAGE) $(WARNINGS) $(SANITIZERS) -fstack-protector-strong
AM_LDFLAGS = -Wl,--as-needed

bin_PROGRAMS = skepd skep skep-passwd
check_PROGRAMS = unit-tests
noinst_LIBRARIES = libskep.a libskepservice.a libskepthrift.a

libskep_a_SOURCES =
libskepservice_a_SOURCES =
unit_tests_SOURCES =

include src/base/sources.am
include src/types/sources.am
include src/vector/sources.am
include src/plan/sources.am
include src/parser/sources.am
include src/codecs/sources.am
include src/eval/sources.am
include src/functions/sources.am
include src/storage/sources.am
include src/catalog/sources.am
include src/analyzer/sources.am
include src/optimizer/sources.am
include src/exec/sources.am
include src/commands/sources.am
include src/query/sources.am
include thrift/sources.am
include thrift/generate.am
include service/sources.am
include service/web/page.am
include clients/sources.am
include tests/unit/sources.am
include tests/libfuzzer/build.am
include conf/install.am
include tests/odbc/sources.am

# The engine's metastore client uses thrift/wire, which lies in the service's library.
LDADD = libskepservice.a libskepthrift.a libskep.a libskepservice.a libskep.a $(SERVICE_LIBS) $(ENGINE_LIBS)

skepd_SOURCES = service/main.c
if THREAD_SANITIZER
skepd_SOURCES += tests/threads/glib_annotations.c
endif
nodist_skepd_SOURCES = declared_functions.c declared_settings.c
nodist_skep_SOURCES = $(nodist_skepd_SOURCES)
skep_LDADD = $(LDADD) $(EDITLINE_LIBS)
skep_passwd_SOURCES = tools/passwd.c
nodist_unit_tests_SOURCES = $(nodist_skepd_SOURCES) declared_suites.c
unit_tests_LDADD = $(LDADD) $(CHECK_LIBS)

# Functions, settings and test suites are declared beside their code, and listed here.
list_declarations = $(srcdir)/build-aux/list-declarations
declared_functions.c declared_settings.c: declared_%.c: $(list_declarations) \
		$(libskep_a_SOURCES) $(libskepservice_a_SOURCES) $(skepd_SOURCES)
	$(AM_V_GEN)$< $* $(filter %.c,$^) >$@.new && mv $@.new $@
declared_suites.c: $(list_declarations) $(unit_tests_SOURCES)
	$(AM_V_GEN)$< suites $(filter %.c,$^) >$@.new && mv $@.new $@

CLEANFILES = $(nodist_unit_tests_SOURCES) $(thrift_generated) $(configured_files)

# The groups of tests that `make check` runs; tests/run lists them.
GROUPS_OF_TESTS =
check-local: skepd skep skep-passwd libskepodbc.so unit-tests odbc-tests
	PYTHON='$(PYTHON)' $(srcdir)/tests/run $(abs_builddir) $(GROUPS_OF_TESTS)

# For tools that read the code as the compiler does.
print-compiler-flags:
	@echo $(DEFS) -I$(abs_builddir) $(LIBRARY_CPPFLAGS) -D_GNU_SOURCE -std=gnu11
.PHONY: print-compiler-flags

EXTRA_DIST = README.md run setup.cfg .ci .clang-format .clang-tidy bench build-aux/check-layers \
	build-aux/install-packages build-aux/list-declarations conf debian docs tests \
	clients/odbc/.clang-tidy service/README.md src/analyzer/README.md src/optimizer/README.md \
	src/storage/README.md thrift/README.md $(page_files)
