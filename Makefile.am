AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(LIBRARY_CFLAGS:-I%=-isystem %)
LIBRARY_CFLAGS = $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(BZIP2_CFLAGS) $(ZSTD_CFLAGS) \
	$(ELF_CFLAGS) $(DEMANGLE_CFLAGS) $(ZYDIS_CFLAGS) \
	$(TRACEEVENT_CFLAGS) $(TRACEFS_CFLAGS) $(PERF_CFLAGS) $(PFM_CFLAGS) $(XLSX_CFLAGS) $(CMOCKA_CFLAGS)
# Fused multiply-adds would make a model's last digits depend on the machine that trained it.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) $(WERROR)
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wundef -Wformat-security -Wimplicit-fallthrough
LDADD = libspire.a $(JANSSON_LIBS) $(ZLIB_LIBS) $(LZMA_LIBS) $(BZIP2_LIBS) $(ZSTD_LIBS) \
	$(ELF_LIBS) $(DEMANGLE_LIBS) $(ZYDIS_LIBS) \
	$(TRACEEVENT_LIBS) $(TRACEFS_LIBS) $(PERF_LIBS) -lm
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

dist_man_MANS = man/spire-perf.1 man/spire-perf-diff.1 man/spire-perf-record.1 man/spire-perf-report.1 \
	man/spire-perf.5 man/spire-perf.7 man/spire-perf-figures.7 man/spire-perf-record.7 \
	man/spire-perf-topdown.7
dist_pkgdata_DATA = src/schema/model.schema.json src/schema/report.schema.json
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = src/shell/spire-perf
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = src/shell/_spire-perf

# "perf script report NAME" looks under scripts/LANGUAGE/bin in perf's own directory.
EXTRA_DIST += src/shell/spire-report
if HAVE_PERF_DIRECTORY
perfscriptdir = $(PERF_DIRECTORY)/scripts/spire/bin
perfscript_SCRIPTS = src/shell/spire-report
endif

# "perf NAME" runs perf-NAME from the PATH.
install-exec-hook:
	ln -sf spire-perf "$(DESTDIR)$(bindir)/perf-spire"
install-data-hook:
	ln -sf spire-perf.1 "$(DESTDIR)$(mandir)/man1/perf-spire.1"
uninstall-hook:
	rm -f "$(DESTDIR)$(bindir)/perf-spire" "$(DESTDIR)$(mandir)/man1/perf-spire.1"

EXTRA_PROGRAMS = tests/fuzz
tests_fuzz_SOURCES = tests/bench/fuzz.c
tests_fuzz_LDFLAGS = -fsanitize=fuzzer

check_PROGRAMS = tests/microbench tests/replayed tests/print_wait tests/extended
tests_microbench_SOURCES = tests/programs/microbench.c
# spire-perf itself, but its own collect/proc.c, ring.c and stops.c stay in the library.
tests_replayed_SOURCES = $(spire_perf_SOURCES) tests/programs/replayed_proc.c \
	tests/programs/replayed_ring.c tests/programs/replayed_stops.c
tests_print_wait_SOURCES = tests/programs/print_wait.c tests/programs/replayed_proc.c
# spire-perf with one more method, in place of its own method/table.c.
tests_extended_SOURCES = $(spire_perf_SOURCES) tests/programs/added_method.c

unit_tests = tests/unit/test_source.py
replay_tests = \
	tests/replay/test_changed_files.py \
	tests/replay/test_confidence.py \
	tests/replay/test_costs.py \
	tests/replay/test_diff.py \
	tests/replay/test_events.py \
	tests/replay/test_expert.py \
	tests/replay/test_failures.py \
	tests/replay/test_fast_paths.py \
	tests/replay/test_hotspots.py \
	tests/replay/test_large_programs.py \
	tests/replay/test_manual.py \
	tests/replay/test_names.py \
	tests/replay/test_new_perf.py \
	tests/replay/test_outputs.py \
	tests/replay/test_owners.py \
	tests/replay/test_pastes.py \
	tests/replay/test_perf_data.py \
	tests/replay/test_polls.py \
	tests/replay/test_printed.py \
	tests/replay/test_privacy.py \
	tests/replay/test_rings.py \
	tests/replay/test_saved.py \
	tests/replay/test_scheduler.py \
	tests/replay/test_script_text.py \
	tests/replay/test_sections.py \
	tests/replay/test_spire.py \
	tests/replay/test_stacks.py \
	tests/replay/test_stalls.py \
	tests/replay/test_stat_text.py \
	tests/replay/test_stops.py \
	tests/replay/test_tables.py \
	tests/replay/test_ties.py \
	tests/replay/test_topdown.py \
	tests/replay/test_topdown_peers.py \
	tests/replay/test_trust.py \
	tests/replay/test_unwinding.py \
	tests/replay/test_verdict.py \
	tests/replay/test_waits.py \
	tests/replay/test_walltime.py
live_tests = \
	tests/live/test_containers.py \
	tests/live/test_costs.py \
	tests/live/test_counting.py \
	tests/live/test_diff.py \
	tests/live/test_hotspots.py \
	tests/live/test_large_programs.py \
	tests/live/test_live.py \
	tests/live/test_live_waits.py \
	tests/live/test_manual.py \
	tests/live/test_names.py \
	tests/live/test_page.py \
	tests/live/test_perf_data.py \
	tests/live/test_printed.py \
	tests/live/test_privacy.py \
	tests/live/test_record.py \
	tests/live/test_languages.py \
	tests/live/test_runtimes.py \
	tests/live/test_scheduler.py \
	tests/live/test_script_text.py \
	tests/live/test_signals.py \
	tests/live/test_stacks.py \
	tests/live/test_stalls.py \
	tests/live/test_stat_text.py \
	tests/live/test_ties.py \
	tests/live/test_trust.py \
	tests/live/test_viewers.py \
	tests/live/test_watching.py \
	tests/live/test_what_ran.py \
	tests/live/test_without_events.py
TESTS = $(unit_tests) $(replay_tests) $(live_tests)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/unit
unit_tests += tests/unit/unit
tests_unit_unit_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'
tests_unit_unit_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
tests_unit_unit_LDADD = $(LDADD) $(CMOCKA_LIBS)
endif

# The tests that need no live program, and give the same result on a busy machine.
.PHONY: check-replay
check-replay:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(unit_tests) $(replay_tests)'

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(SPIRE_EMULATOR)
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) $(srcdir)/tests/lib/tap.py
AM_TESTS_ENVIRONMENT = export SPIRE_BUILD='$(abs_builddir)';

EXTRA_DIST += tests/unit/test_source.py $(replay_tests) $(live_tests) tests/bench tests/data tests/lib \
	tests/machines tests/programs scripts .clang-format .clang-tidy .flake8

# A folder in EXTRA_DIST is copied from the build tree too, with the objects that it has there.
dist-hook:
	find $(distdir)/tests \( -name '*.o' -o -name .deps -o -name .dirstamp \) -prune -exec rm -rf {} +
