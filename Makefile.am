AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(LIBRARY_CFLAGS:-I%=-isystem %)
LIBRARY_CFLAGS = $(JANSSON_CFLAGS) $(ZSTD_CFLAGS) $(ELF_CFLAGS) $(DEMANGLE_CFLAGS) \
	$(TRACEEVENT_CFLAGS) $(PERF_CFLAGS) $(PFM_CFLAGS) $(XLSX_CFLAGS) $(CMOCKA_CFLAGS)
# Fused multiply-adds would make a model's last digits depend on the machine that trained it.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) $(WERROR)
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wundef -Wformat-security -Wimplicit-fallthrough
LDADD = libspire.a $(JANSSON_LIBS) $(ZSTD_LIBS) $(ELF_LIBS) $(DEMANGLE_LIBS) \
	$(TRACEEVENT_LIBS) $(PERF_LIBS) $(PFM_LIBS) $(XLSX_LIBS) -lm
ARFLAGS = cr

bin_PROGRAMS = spire-perf
noinst_LIBRARIES = libspire.a
include src/sources.am

# The page's style sheet and script are compiled in, as lists of bytes.
page_assets = src/render/html/page.css src/render/html/page.js
BUILT_SOURCES = src/render/html/page.css.inc src/render/html/page.js.inc
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = $(page_assets)

embed = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	{ od -An -v -to1 $(srcdir)/$(@:.inc=) | sed "s/ \([0-7]*\)/'\\\\\1',/g" && echo 0; } >$@.tmp && mv $@.tmp $@
src/render/html/page.css.inc: src/render/html/page.css
	$(embed)
src/render/html/page.js.inc: src/render/html/page.js
	$(embed)

EXTRA_PROGRAMS = tests/fuzz
tests_fuzz_LDFLAGS = -fsanitize=fuzzer
check_PROGRAMS = tests/pressure
tests_unit_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'
tests_unit_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
tests_unit_LDADD = $(LDADD) $(CMOCKA_LIBS)
check_PROGRAMS += tests/unit
