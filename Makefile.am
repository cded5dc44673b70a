AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(LIBRARY_CFLAGS:-I%=-isystem %)
LIBRARY_CFLAGS = $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(BZIP2_CFLAGS) $(ZSTD_CFLAGS) \
	$(ELF_CFLAGS) $(DEMANGLE_CFLAGS) \
	$(TRACEEVENT_CFLAGS) $(TRACEFS_CFLAGS) $(PERF_CFLAGS) $(PFM_CFLAGS) $(XLSX_CFLAGS) $(CMOCKA_CFLAGS)
# Fused multiply-adds would make a model's last digits depend on the machine that trained it.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) $(WERROR)
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wundef -Wformat-security -Wimplicit-fallthrough
LDADD = libspire.a $(JANSSON_LIBS) $(ZLIB_LIBS) $(LZMA_LIBS) $(BZIP2_LIBS) $(ZSTD_LIBS) \
	$(ELF_LIBS) $(DEMANGLE_LIBS) \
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

dist_man_MANS = man/spire-perf.1 man/spire-perf.5 man/spire-perf.7 \
	man/spire-perf-record.7 man/spire-perf-topdown.7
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
tests_fuzz_LDFLAGS = -fsanitize=fuzzer
check_PROGRAMS = tests/microbench tests/replayed tests/extended
# spire-perf itself, but its own collect/proc.c and ring.c stay in the library.
tests_replayed_SOURCES = $(spire_perf_SOURCES) tests/programs/replayed_proc.c \
	tests/programs/replayed_ring.c
check_PROGRAMS += tests/print_wait
tests_print_wait_SOURCES = tests/programs/print_wait.c tests/programs/replayed_proc.c
# spire-perf with one more method, in place of its own method/table.c.
tests_extended_SOURCES = $(spire_perf_SOURCES) tests/programs/added_method.c

python_tests = tests/test_trust.py tests/test_counting.py tests/test_failures.py \
	tests/test_live.py tests/test_manual.py tests/test_outputs.py tests/test_perf_data.py tests/test_source.py \
	tests/test_spire.py tests/test_stat_text.py tests/test_tables.py tests/test_topdown.py \
	tests/test_topdown_peers.py tests/test_diff.py tests/test_new_perf.py tests/test_pastes.py \
	tests/test_script_text.py tests/test_confidence.py tests/test_record.py tests/test_walltime.py \
	tests/test_large_programs.py \
	tests/test_scheduler.py tests/test_costs.py tests/test_events.py tests/test_verdict.py \
	tests/test_hotspots.py tests/test_stacks.py tests/test_names.py tests/test_page.py \
	tests/test_fast_paths.py tests/test_runtimes.py tests/test_privacy.py tests/test_signals.py \
	tests/test_expert.py tests/test_printed.py \
	tests/replay/test_waits.py \
	tests/live/test_live_waits.py \
	tests/replay/test_changed_files.py \
	tests/replay/test_owners.py \
	tests/replay/test_unwinding.py \
	tests/live/test_what_ran.py \
	tests/replay/test_sections.py \
	tests/replay/test_polls.py \
	tests/replay/test_rings.py \
	tests/replay/test_saved.py
TESTS = $(python_tests)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit
TESTS += tests/unit
tests_unit_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'
tests_unit_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
tests_unit_LDADD = $(LDADD) $(CMOCKA_LIBS)
endif

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(SPIRE_EMULATOR)
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) $(srcdir)/tests/tap.py
AM_TESTS_ENVIRONMENT = export SPIRE_BUILD='$(abs_builddir)';

EXTRA_DIST += $(python_tests) scripts tests/data tests/lib/capture_polls.py tests/lib/polls.py tests/lib/switch_text.py tests/lib/rings.py tests/browser.py tests/definition_files.py \
	tests/accuracy.py tests/bench_inputs.py tests/fuzz_seeds.py tests/harness.py tests/perf_data_writer.py \
	tests/bench_memory.py tests/compare_builds.py tests/fake_pmu.c tests/record_simulated.py \
	tests/simulate.py tests/tap.py tests/bench_record.py tests/planted.py tests/planted.c tests/recorded.py \
	tests/programs/blocked.c \
	tests/agreement.py tests/hot.c tests/hot.cc tests/hot_case.py tests/own_stack.c \
	tests/programs/littered_stack.c \
	tests/mocked_x86.py tests/emulated_arm.py tests/real_slurm.py tests/counted_loop.c \
	tests/signals.c tests/waiter.c tests/workload.c .clang-format .clang-tidy .flake8
