#include "render/validation.h"

#include "base/text.h"
#include "render/json.h"
#include "render/table.h"

static const struct table_column trial_columns[] = {
	{ "name", "Workload", COLUMN_TEXT, false },
	{ "throughput", "Measured", COLUMN_NUMBER, false },
	{ "ceiling", "Ceiling", COLUMN_NUMBER, false },
	{ "low", "Low", COLUMN_NUMBER, false },
	{ "high", "High", COLUMN_NUMBER, false },
	{ "error", "Error", COLUMN_CHANGE, false },
	{ "published_error", "Published", COLUMN_CHANGE, false },
	{ "verdict", "Verdict", COLUMN_TEXT, false },
	{ "category", "Category", COLUMN_TEXT, false },
	{ "confidence", "Confidence", COLUMN_TEXT, false },
	{ "topdown_agrees", "Top-down agrees", COLUMN_FLAG, false },
	{ "lowest", "Lowest ceiling", COLUMN_TEXT, false },
	{ "best_event", "Best single event", COLUMN_TEXT, false },
	{ 0 },
};
static const struct table_column score_columns[] = {
	{ "predictor", "Predictor", COLUMN_TEXT, false },
	{ "mean_error", "Mean error", COLUMN_SHARE, false },
	{ "exceeded", "Exceeded", COLUMN_COUNT, false },
	{ "workloads", "Of", COLUMN_COUNT, false },
	{ 0 },
};
static const char *const predictor_titles[PREDICTOR_COUNT] = {
	"lowest ceiling",
	"the same without symptoms",
	"lowest estimate of the published method",
	"baseline: the single best event",
	"baseline: the training mean",
	"lowest ceiling of the robust roofline alone",
};

static struct table trials_table(const struct validation *validation, bool brief)
{
	struct table table = { .columns = trial_columns };

	EACH (trial, validation->trials) {
		table_row(&table, false);
		table_text(&table, brief ? path_base(trial->name) : trial->name);
		table_number(&table, trial->measured);
		table_number(&table, trial->predicted[PREDICT_ROBUST]);
		table_number(&table, trial->low);
		table_number(&table, trial->high);
		table_number(&table, trial_error(trial, trial->predicted[PREDICT_ROBUST]));
		table_number(&table, trial_error(trial, trial->predicted[PREDICT_PUBLISHED]));
		table_text(&table, trial->verdict);
		table_text(&table, category_name(trial->category));
		table_text(&table, trial->verdict ? confidence_name(trial->confidence) : NULL);
		table_number(&table, trial->agrees == ANSWER_UNKNOWN
					     ? NAN
					     : (double)(trial->agrees == ANSWER_YES));
		table_text(&table, brief ? NULL : trial->lowest);
		table_text(&table, brief ? NULL : trial->best_event);
	}
	return table;
}

static struct table scores_table(const struct validation *validation, bool for_people)
{
	struct table table = { .columns = score_columns };

	for (int i = 0; i < PREDICTOR_COUNT; i++) {
		const struct score *score = &validation->scores[i];

		table_row(&table, false);
		table_text(&table,
			   for_people ? predictor_titles[i] : predictor_name((enum predictor)i));
		table_number(&table, score->count ? score->mean_error : NAN);
		table_number(&table, (double)score->exceeded);
		table_number(&table, (double)score->count);
	}
	return table;
}

static void print_text(FILE *out, const struct validation *validation, const struct table *trials,
		       const struct table *scores)
{
	fprintf(out, "Each of %zu workloads, held against a model of the others:\n\n",
		validation->trials.count);
	table_print(out, trials);
	fputc('\n', out);
	table_print(out, scores);
	fprintf(out, "\nThe range holds the measured throughput for %zu of %zu.\n",
		validation->covered, validation->ranged);
	if (validation->comparable)
		fprintf(out, "The verdict's category is top-down's for %zu of %zu.\n",
			validation->agreeing, validation->comparable);
	else
		fputs("The events allow no comparison with top-down.\n", out);
}

void render_validation(FILE *out, const struct validation *validation, const struct format *format,
		       const struct view *view)
{
	bool text = format->render == render_text;
	struct table trials = trials_table(validation, text && !view->verbose),
		     scores = scores_table(validation, text);

	if (text)
		print_text(out, validation, &trials, &scores);
	else if (format->render == render_csv)
		table_print_csv(out, &trials, view->separator);
	else
		json_write(out,
			   json_pack("{si so so s{sI sI} s{sI sI}}", "schema", JSON_SCHEMA,
				     "workloads", table_json(&trials), "scores",
				     table_json(&scores), "ranges", "covering",
				     (json_int_t)validation->covered, "of",
				     (json_int_t)validation->ranged, "topdown", "agreeing",
				     (json_int_t)validation->agreeing, "of",
				     (json_int_t)validation->comparable),
			   JSON_INDENT(1));
	table_free(&trials);
	table_free(&scores);
}
