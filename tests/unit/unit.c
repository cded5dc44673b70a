/* Seeded properties of the fit, and what cannot be reached through the command on every machine. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "base/number_format.h"
#include "base/statistics.h"
#include "counts/cpu.h"
#include "counts/event.h"
#include "counts/event_costs.h"
#include "counts/event_lookup.h"
#include "counts/event_table.h"
#include "pmu/spec.h"
#include "read/number.h"
#include "spire/scorer.h"

enum { TRIALS = 400, POINTS = 60 };

/* From few values, so that ties, zeros and points on one line are common. */
static struct point random_point(uint64_t *seed, uint64_t values)
{
	struct sample sample = { .time = (double)(1 + random_next(seed) % values) };

	sample.work = (double)(random_next(seed) % values);
	sample.metric = (double)(random_next(seed) % values);
	return point_of(&sample);
}

static void no_sample_lies_above_its_roofline(void **unused)
{
	for (uint64_t trial = 0, seed = 1; trial < TRIALS; trial++) {
		struct point points[POINTS];
		struct envelope envelope = { 0 };
		struct roofline roofline = { 0 };
		double unbounded = 0;

		for (size_t i = 0; i < POINTS; i++) {
			points[i] = random_point(&seed, trial % 2 ? 8 : 1000);
			envelope_add(&envelope, &points[i], 1);
			unbounded = fmax(unbounded,
					 isinf(points[i].intensity) ? points[i].throughput : 0);
		}
		roofline_fit(&roofline, &envelope);
		for (size_t i = 0; i < POINTS; i++)
			assert_true(points[i].throughput <=
				    roofline_at(&roofline, points[i].intensity) * (1 + 1e-12));
		assert_true(!envelope.has_unbounded || roofline.unbounded == unbounded);
		roofline_free(&roofline);
		envelope_free(&envelope);
	}
}

static void assert_scored_alike(const struct metric *metric, const struct scorer *scorer,
				double intensity)
{
	struct scores plain = score_sample(metric, 3, intensity),
		      fast = scorer_at(scorer, 3, intensity);

	assert_memory_equal(&plain, &fast, sizeof(plain));
}

static void a_scorer_agrees_with_its_roofline(void **unused)
{
	for (uint64_t trial = 0, seed = 5; trial < TRIALS; trial++) {
		struct point points[POINTS];
		struct metric metric = { 0 };
		struct scorer scorer;

		for (size_t i = 0; i < POINTS; i++) {
			points[i] = random_point(&seed, trial % 2 ? 8 : 1000);
			points[i].intensity = pow(points[i].intensity, (double)(1 + trial % 9));
		}
		envelope_add(&metric.envelope, points, POINTS / 2);
		roofline_fit(&metric.roofline, &metric.envelope);
		metric.least_intensity = fmin(points[0].intensity, points[1].intensity);
		metric.most_intensity = fmax(points[0].intensity, points[1].intensity);
		scorer_init(&scorer, &metric);
		for (size_t i = 0; i < POINTS; i++) {
			assert_scored_alike(&metric, &scorer, points[i].intensity);
			assert_scored_alike(&metric, &scorer, nextafter(points[i].intensity, 0));
			assert_scored_alike(&metric, &scorer,
					    nextafter(points[i].intensity, INFINITY));
		}
		assert_scored_alike(&metric, &scorer, metric.roofline.peak);
		scorer_free(&scorer);
		roofline_free(&metric.roofline);
		envelope_free(&metric.envelope);
	}
}

static void assert_points_equal(const struct points *a, const struct points *b)
{
	assert_true(a->count == b->count);
	if (a->count)
		assert_memory_equal(a->at, b->at, a->count * sizeof(*a->at));
}

static void order_does_not_change_an_envelope(void **unused)
{
	for (uint64_t trial = 0, seed = 2; trial < TRIALS; trial++) {
		struct point points[POINTS];
		struct envelope whole = { 0 }, halves[2] = { 0 };

		for (size_t i = 0; i < POINTS; i++)
			points[i] = random_point(&seed, 3 + trial % 20);
		envelope_add(&whole, points, POINTS);
		for (size_t i = POINTS; i-- > 0;)
			envelope_add(&halves[random_next(&seed) % 2], &points[i], 1);
		envelope_merge(&halves[0], &halves[1]);
		assert_points_equal(&whole.hull, &halves[0].hull);
		assert_points_equal(&whole.front, &halves[0].front);
		envelope_free(&whole);
		envelope_free(&halves[0]);
		envelope_free(&halves[1]);
	}
}

static void numbers_agree_with_the_c_library(void **unused)
{
	for (uint64_t trial = 0, seed = 3; trial < 50000; trial++) {
		uint64_t whole = random_next(&seed) >> (11 + trial % 50);
		double value = (double)whole / (trial % 2 ? 1000 : 8), parsed;
		char text[64] = { 0 };
		int64_t scanned;

		snprintf(text, sizeof(text), "%.*f", 1 + (int)(trial % 3 % 2), -value);
		assert_string_equal(number_fixed(-value, 1 + (int)(trial % 3 % 2)).text, text);
		assert_true(number_parse(span_of(text + 1), '.', &parsed) &&
			    parsed == strtod(text + 1, NULL));
		assert_true(strtod(number_exact(value).text, NULL) == value);
		snprintf(text, sizeof(text), "%llu,", (unsigned long long)whole);
		assert_true(*scan_digits(text, &scanned) == ',' && (uint64_t)scanned == whole);
	}
}

static void a_number_that_rounds_up_keeps_three_digits(void **unused)
{
	assert_string_equal(number_brief(9.994).text, "9.99");
	assert_string_equal(number_brief(9.996).text, "10.0");
	assert_string_equal(number_brief(99.96).text, "100");
}

static void quantiles_agree_with_counting(void **unused)
{
	for (uint64_t trial = 0, seed = 4; trial < TRIALS; trial++) {
		double values[POINTS];
		size_t below = 0, at_most = 0, rank = trial % POINTS;

		for (size_t i = 0; i < POINTS; i++)
			values[i] = (double)(random_next(&seed) % (1 + trial));

		double found = quantile(values, POINTS, ((double)rank + 0.5) / POINTS);

		for (size_t i = 0; i < POINTS; i++) {
			below += values[i] < found;
			at_most += values[i] <= found;
		}
		assert_true(below <= rank && rank < at_most);
	}
}

static void cpus_are_known_by_their_ids(void **unused)
{
	static const char *const pairs[][2] = {
		{ "GenuineIntel,6,85,4", "skx" },
		{ "GenuineIntel-6-8F-8", "spr" },
		{ "AuthenticAMD,25,17,1", "zen4" },
		{ "AuthenticAMD-26-2-1", "zen5" },
		{ "0x00000000410fd492", "neoverse-n2" },
		{ "0x00000000410fd493", "neoverse-n2-r0p3" },
		{ "AuthenticAMD-25-1-1", "none" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		char *id = cpu_id_normalised(pairs[i][0]);

		assert_ptr_equal(cpu_with_id(id), cpu_named(pairs[i][1]));
		free(id);
	}
}

/* tests/data/sysfs is a made-up hybrid CPU: cpu_core is PMU 4, and cpu_atom is 10. */
static void events_are_encoded_for_a_hybrid_cpu(void **unused)
{
	static const struct {
		const char *name;
		uint32_t type, group;
		uint64_t config;
	} expected[] = {
		{ "cpu_core/cycles/u", 0, 0, 4ULL << 32 },
		{ "cpu_core/LLC-load-misses/u", 3, 0, 4ULL << 32 | 0x10002 },
		{ "cpu_atom/cycles/u", 0, 2, 10ULL << 32 },
		{ "cpu_atom/LLC-load-misses/u", 3, 2, 10ULL << 32 | 0x10002 },
		{ "cpu_core/slots/", 4, 4, 0x400 },
		{ "mine", 4, 5, 0x100001abcULL | 3 << 24 },
		{ "cpu_atom/r1a8/", 10, 6, 0x1a8 },
		{ "cs", 1, 7, 3 },
	};
	struct specs specs = { 0 };
	struct error error;

	setenv("SYSFS_PATH", SOURCE_DIRECTORY "/tests/data/sysfs", 1);
	assert_int_equal(specs_parse(&specs,
				     "{cycles,LLC-load-misses}:u,cpu_core/slots/,cpu_core/"
				     "event=0x1bc,umask=0x1a,cmask=3,name=mine/,cpu_atom/r1a8/,cs",
				     &error),
			 0);
	assert_int_equal(specs.list.count, ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_string_equal(specs.list.at[i].name, expected[i].name);
		assert_int_equal(specs.list.at[i].attr.type, expected[i].type);
		assert_int_equal(specs.list.at[i].attr.config, expected[i].config);
		assert_int_equal(i && specs.list.at[i].group == specs.list.at[i - 1].group,
				 i && expected[i].group == expected[i - 1].group);
		assert_int_equal(specs.list.at[i].attr.exclude_kernel, i < 4);
	}
	assert_int_equal(specs_parse(&specs, "cpu_core/umask=0x100/", &error), -1);
	specs_free(&specs);
}

/* A name is reached if perf could print it, and it then finds its own row. */
static void assert_reached(const struct meaning *row, struct span name, const char *before)
{
	bool is_start = name.at[name.length - 1] == '*';
	char *printed = xasprintf("%s%.*s%s", before, (int)name.length - is_start, name.at,
				  is_start ? "zz" : "");
	char *canonical = is_start ? xstrdup(printed) : event_canonical(span_of(printed));

	if (meaning_of(canonical, row->vendor) != row)
		fail_msg("%s, read as %s, does not reach its row", printed, canonical);
	free(canonical);
	free(printed);
}

static void assert_rows_reached(const struct meaning *rows, size_t count, const char *before)
{
	assert_true(count > 0);
	for (const struct meaning *row = rows; row < rows + count; row++) {
		struct span rest = span_of(row->names);

		for (struct span name = span_word(&rest); name.length; name = span_word(&rest))
			assert_reached(row, name, before);
	}
}

static void every_rule_of_the_event_table_is_reached(void **unused)
{
	assert_rows_reached(meanings, meaning_count, "");
	assert_rows_reached(guesses, guess_count, "zz_");
}

static void assert_cost_reached(const struct event_cost *row, struct span name)
{
	char *canonical = event_canonical(name);
	const struct meaning *meaning = meaning_of(canonical, row->vendor);
	bool is_charged = row->each.high > 0;
	/* Microcode retires, but what it costs is a loss of the core or the front end. */
	bool is_microcode =
		meaning->topic->category == CATEGORY_RETIRING && meaning->role == ROLE_CAUSE;

	if (event_cost_of(canonical, row->vendor, row->core) != (is_charged ? row : NULL) ||
	    (is_charged && !is_microcode &&
	     !categories_agree(meaning->topic->category, charges[row->charge].category)))
		fail_msg("%s does not reach its cost, or is of another category", canonical);
	free(canonical);
}

static void every_cost_is_reached_and_has_a_source(void **unused)
{
	for (const struct event_cost *row = event_costs; row < event_costs + event_cost_count;
	     row++) {
		struct span rest = span_of(row->names);

		assert_true(*row->source && row->each.low <= row->each.usual &&
			    row->each.usual <= row->each.high);
		for (struct span name = span_word(&rest); name.length; name = span_word(&rest))
			assert_cost_reached(row, name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_sample_lies_above_its_roofline),
		cmocka_unit_test(a_scorer_agrees_with_its_roofline),
		cmocka_unit_test(order_does_not_change_an_envelope),
		cmocka_unit_test(numbers_agree_with_the_c_library),
		cmocka_unit_test(a_number_that_rounds_up_keeps_three_digits),
		cmocka_unit_test(quantiles_agree_with_counting),
		cmocka_unit_test(cpus_are_known_by_their_ids),
		cmocka_unit_test(every_rule_of_the_event_table_is_reached),
		cmocka_unit_test(every_cost_is_reached_and_has_a_source),
		cmocka_unit_test(events_are_encoded_for_a_hybrid_cpu),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
