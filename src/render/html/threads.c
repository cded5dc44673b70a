#include "render/html/threads.h"

#include <math.h>

#include "render/axis.h"
#include "render/html/markup.h"
#include "render/lane_rows.h"

#define LEAST_TOLD 0.05

enum { MAX_ROWS = 24, FEW_ROWS = 6, HEIGHT = 20, TICKS = 5 };

/* In each step the states are stacked, each as high as its share of the time that was seen. */
static void draw_lane(FILE *out, const struct lane *lane, const struct thread_timeline *timeline)
{
	int tops[LANE_STEPS] = { 0 };
	double sums[LANE_STEPS] = { 0 }, wholes[LANE_STEPS] = { 0 };

	for (int step = 0; step < LANE_STEPS; step++)
		for (int state = WALL_RUNNING; state < LANE_STATES; state++)
			wholes[step] += lane->seconds[step][state];
	markup(out,
	       "<svg viewBox=\"0 0 %.2f %d\" preserveAspectRatio=\"none\" aria-hidden=\"true\">",
	       timeline->end / timeline->step, HEIGHT);
	for (enum wall_column state = WALL_RUNNING; state <= WALL_UNOBSERVED; state++) {
		if (!(lane_total(lane, state) > 0))
			continue;
		markup(out, "<path class=\"%s\" data-state=\"%s\" d=\"", state_class(state),
		       lane_state_words(state));
		for (int step = 0; step < LANE_STEPS; step++) {
			int bottom = tops[step];

			sums[step] += lane->seconds[step][state];
			tops[step] =
				wholes[step] > 0
					? (int)lround((double)HEIGHT * sums[step] / wholes[step])
					: 0;
			if (tops[step] > bottom)
				markup(out, "M%d %dh1V%dh-1z", step, HEIGHT - bottom,
				       HEIGHT - tops[step]);
		}
		markup(out, "\"/>");
	}
	markup(out, "</svg>");
}

static void put_row(FILE *out, const struct lane_row *row, const struct thread_timeline *timeline)
{
	const char *comma = "";

	markup(out, "<li><p><b>%s</b> %s s: ", row->name, number_brief(row->life).text);
	for (enum wall_column state = WALL_RUNNING; state <= WALL_UNOBSERVED; state++) {
		if (row->seconds[state] < LEAST_TOLD * row->life)
			continue;
		markup(out, "%s%s %.0f%%", comma, lane_state_words(state),
		       100 * row->seconds[state] / row->life);
		comma = ", ";
	}
	markup(out, "</p>");
	draw_lane(out, row->lane, timeline);
	markup(out, "</li>\n");
}

static void put_legend(FILE *out, struct lane_rows rows)
{
	markup(out, "<ul class=\"legend\">\n");
	for (enum wall_column state = WALL_RUNNING; state <= WALL_UNOBSERVED; state++) {
		bool is_used = false;

		EACH (row, rows)
			is_used |= row->seconds[state] > 0.005 * row->life;
		if (is_used)
			markup(out, "<li><i class=\"%s\"></i>%s</li>\n", state_class(state),
			       lane_state_words(state));
	}
	markup(out, "</ul>\n");
}

static void put_axis(FILE *out, double length)
{
	double step = round_step(length / (double)TICKS);

	markup(out, "<svg class=\"ticks\" aria-hidden=\"true\">");
	for (int tick = 0; tick <= TICKS && tick * step < 0.93 * length; tick++)
		markup(out, "<text x=\"%.1f%%\" y=\"12\">▏%s s</text>", 100 * tick * step / length,
		       number_exact(round(tick * step * 1e9) / 1e9).text);
	markup(out, "</svg>\n");
}

void chart_threads(FILE *out, const struct thread_timeline *timeline)
{
	struct arena arena = { 0 };
	struct lane_rows rows = lane_rows_of(timeline, &arena);
	size_t all = rows.count;

	rows.count = MIN(rows.count, MAX_ROWS);
	put_legend(out, rows);
	put_axis(out, timeline->end);
	markup(out, "<ul class=\"lanes\" data-seconds=\"%.6f\">\n", timeline->end);
	EACH (row, rows)
		put_row(out, row, timeline);
	markup(out, "</ul>\n");
	if (rows.count > FEW_ROWS)
		put_axis(out, timeline->end);
	if (all > rows.count)
		markup(out,
		       "<p class=\"note\">The busiest %d of %s%d threads. The workbook has all of "
		       "those.</p>\n",
		       (int)rows.count, timeline->is_full ? "the first " : "", (int)all);
	arena_free(&arena);
}
