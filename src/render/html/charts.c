#include "render/html/charts.h"

#include "base/number_format.h"
#include "method/roofline_words.h"
#include "render/axis.h"
#include "render/html/markup.h"
#include "render/phrases.h"

/* Lines are drawn in a square of this many units, which is stretched over the plot. */
#define UNITS 1000.0

#define CURVE_STEPS 60

enum { TIMELINE_TICKS = 5, VALUE_TICKS = 4 };

static void draw_value_axis(FILE *out, const struct workload *workload, double top)
{
	double step = round_step(top * workload->totals.throughput_scale / (VALUE_TICKS + 1)) /
		      workload->totals.throughput_scale;

	for (int tick = 0; tick <= VALUE_TICKS + 1 && tick * step <= top; tick++) {
		double y = 100 * (1 - tick * step / top);

		markup(out,
		       "<line class=\"grid\" x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/><text "
		       "class=\"y\" x=\"-6\" y=\"%.1f%%\">%s</text>\n",
		       y, y, y, tick ? phrase_throughput(workload, tick * step).text : "0");
	}
}

static void draw_x_tick(FILE *out, double x, const char *label)
{
	markup(out,
	       "<line class=\"grid\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"/><text class=\"x\" "
	       "x=\"%.1f%%\" y=\"100%%\" dy=\"16\">%s</text>\n",
	       100 * x, 100 * x, 100 * x, label);
}

static void open_lines(FILE *out)
{
	markup(out,
	       "<svg class=\"lines\" viewBox=\"0 0 %.0f %.0f\" preserveAspectRatio=\"none\">\n",
	       UNITS, UNITS);
}

static void draw_to(FILE *out, const char *command, double x, double y)
{
	markup(out, "%s%.0f %.0f", command, UNITS * x, UNITS * (1 - fmin(fmax(y, 0), 1)));
}

static void draw_curves(FILE *out, const struct ceiling *ceiling, const struct axes *axes)
{
	double height = 0;

	markup(out, "<path class=\"published\" d=\"");
	for (int step = 0; step <= 2 * CURVE_STEPS; step++)
		draw_to(out, step ? "L" : "M", 0.5 * step / CURVE_STEPS,
			roofline_at(&ceiling->metric->roofline,
				    axes_intensity(axes, 0.5 * step / CURVE_STEPS)) /
				axes->top);
	markup(out, "\"/>\n<path class=\"samples\" d=\"");
	EACH (point, ceiling->points) {
		draw_to(out, "M", axes_x(axes, point->intensity), point->throughput / axes->top);
		markup(out, "h0");
	}
	markup(out, "\"/>\n<path class=\"ceiling\" d=\"");
	for (int step = 0; step <= CURVE_STEPS && height <= 1 && !isnan(ceiling->value); step++) {
		height = ceiling_at(ceiling, 1 / axes_intensity(axes, (double)step / CURVE_STEPS)) /
			 axes->top;
		draw_to(out, step ? "L" : "M", (double)step / CURVE_STEPS, height);
	}
	markup(out, "\"/>\n");
}

static struct number_text intensity_text(double intensity)
{
	return isinf(intensity) ? (struct number_text){ "∞" } : number_brief(intensity);
}

static void draw_mark(FILE *out, const char *kind, const struct axes *axes, struct point point,
		      const char *title, const char *value)
{
	markup(out,
	       "<svg class=\"mark\" x=\"%.1f%%\" y=\"%.1f%%\" data-across=\"%s\" data-up=\"%s\" "
	       "data-name=\"%s\"><use href=\"#%s\"/></svg>\n",
	       100 * axes_x(axes, point.intensity),
	       100 * (1 - fmin(fmax(point.throughput / axes->top, 0), 1)),
	       intensity_text(point.intensity).text, value, title, kind);
}

/* For the script, which shows the values of the point that the pointer or the arrow keys are at. */
static void put_reading(FILE *out, double x, double y, const char *first, const char *second)
{
	markup(out, "%.3f|%.3f|%s|%s;", x, 1 - fmin(fmax(y, 0), 1), first, second);
}

static void open_roofline(FILE *out, const struct workload *workload, const struct ceiling *ceiling,
			  const struct axes *axes)
{
	markup(out,
	       "<p class=\"axis up\">%s</p><div class=\"plot\" data-x=\"%s for each event\" "
	       "data-y=\"%s\" data-points=\"",
	       workload->totals.throughput_name, workload->totals.work,
	       workload->totals.throughput_name);
	EACH (point, ceiling->points)
		put_reading(out, axes_x(axes, point->intensity), point->throughput / axes->top,
			    intensity_text(point->intensity).text,
			    phrase_throughput(workload, point->throughput).text);
	markup(out, "\"><svg role=\"img\" aria-label=\"The roofline of %s\">\n",
	       ceiling->event->name);
}

void chart_roofline(FILE *out, const struct workload *workload, const struct ceiling *ceiling)
{
	const struct roofline *roofline = &ceiling->metric->roofline;
	struct axes axes = axes_for(ceiling);
	struct point peak = { roofline->peak, roofline_at(roofline, roofline->peak) };
	char *note = ceiling_note(workload_breakdown(workload, &roofline_method), ceiling);

	markup(out, "<figure class=\"%s\"><figcaption><b>%s</b> ceiling %s, %s</figcaption>\n",
	       category_class(event_category(ceiling->event)), ceiling->event->name,
	       phrase_throughput(workload, ceiling->value).text, note);
	open_roofline(out, workload, ceiling, &axes);
	draw_value_axis(out, workload, axes.top);
	for (int decade = axes.first_decade; decade <= axes.last_decade;
	     decade += 1 + (axes.last_decade - axes.first_decade > 6))
		draw_x_tick(out, axes_x(&axes, pow(10, decade)), decade_label(decade).text);
	open_lines(out);
	draw_curves(out, ceiling, &axes);
	markup(out, "</svg>\n");
	draw_mark(out, "peak", &axes, peak, "the peak",
		  phrase_throughput(workload, peak.throughput).text);
	if (ceiling->halved.of)
		draw_mark(out, "half", &axes,
			  (struct point){ 2 / ceiling->rate, ceiling->halved.ceiling },
			  "ceiling at half the events",
			  phrase_throughput(workload, ceiling->halved.ceiling).text);
	draw_mark(out, "run", &axes, (struct point){ 1 / ceiling->rate, ceiling->throughput },
		  "the whole run", phrase_throughput(workload, ceiling->throughput).text);
	markup(out, "</svg></div><p class=\"axis\">%s for each event</p></figure>\n",
	       workload->totals.work);
	free(note);
}

void chart_roofline_legend(FILE *out)
{
	static const char *const keys[][2] = {
		{ "<path class=\"ceiling\" d=\"M-10 0H10\"/>", "ceiling" },
		{ "<path class=\"published\" d=\"M-10 0H10\"/>", "best seen in training" },
		{ "<path class=\"samples\" d=\"M-5 2h0M0-2h0M5 1h0\"/>",
		  "this run, in stretches of many intervals if it is long" },
		{ "<use href=\"#run\"/>", "the whole run" },
		{ "<use href=\"#half\"/>", "at half the events" },
		{ "<use href=\"#peak\"/>", "peak" },
	};

	markup(out, "<ul class=\"legend other\">\n");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		fprintf(out,
			"<li><svg viewBox=\"-12 -8 24 16\" aria-hidden=\"true\">%s</svg>%s</li>\n",
			keys[i][0], keys[i][1]);
	markup(out, "</ul>\n");
}

double timeline_top(const struct workload *workload)
{
	double top = 0;

	EACH (block, workload->timeline)
		top = fmax(top, block->fastest);
	return top > 0 ? 1.2 * top : 1;
}

static struct parts phases_of_run(const struct workload *workload)
{
	return workload->parts.by == BY_PHASE ? workload->parts : workload->phases;
}

static enum category phase_category(const struct workload *whole, const struct workload *phase)
{
	return whole->verdict.cause ? workload_category(phase) : CATEGORY_UNKNOWN;
}

/* A band that is too narrow for its cause still has its number, which the legend explains. */
static void draw_phases(FILE *out, const struct workload *workload, double length)
{
	struct parts phases = phases_of_run(workload);

	EACH (phase, phases) {
		char *cause = phrase_phase_cause(workload, phase);
		double width =
			100 * (fmin(phase->totals.end, length) - phase->totals.start) / length;
		bool is_labelled =
			cause && width >= LETTER_WIDTH * (double)(strlen(cause) + strlen(" 1 "));

		markup(out,
		       "<svg class=\"phase %s\" x=\"%.2f%%\" width=\"%.2f%%\"><rect "
		       "width=\"100%%\" height=\"100%%\"/><line y2=\"100%%\"/><text x=\"4\" "
		       "y=\"14\">%d%s%s</text></svg>\n",
		       category_class(phase_category(workload, phase)),
		       100 * phase->totals.start / length, fmax(width, 0),
		       (int)(phase - phases.at) + 1, is_labelled ? " " : "",
		       is_labelled ? cause : "");
		free(cause);
	}
}

static void put_phase_legend(FILE *out, const struct workload *workload)
{
	struct parts phases = phases_of_run(workload);

	if (!phases.count)
		return;
	markup(out, "<ul class=\"legend\">\n");
	EACH (phase, phases) {
		char *name = phrase_part(workload, phase);
		char *cause = phrase_phase_cause(workload, phase);

		markup(out, "<li><i class=\"%s\"></i>Phase %d, %s: %s</li>\n",
		       category_class(phase_category(workload, phase)),
		       (int)(phase - phases.at) + 1, name, cause ? cause : "no limit found");
		free(cause);
		free(name);
	}
	markup(out, "</ul>\n");
}

static void open_timeline(FILE *out, const struct workload *workload, double length, double top)
{
	const char *name = workload->totals.throughput_name;

	markup(out,
	       "<figure class=\"timeline\"><p class=\"axis up\">%s</p><div class=\"plot\" "
	       "data-x=\"%s\" data-y=\"%s\" data-points=\"",
	       name, isnan(workload->totals.seconds) ? "row" : "seconds", name);
	EACH (block, workload->timeline)
		put_reading(out, (block->start + block->end) / 2 / length, block->throughput / top,
			    number_brief(block->end).text,
			    phrase_throughput(workload, block->throughput).text);
	markup(out, "\"><svg role=\"img\" aria-label=\"%s over time\">\n", name);
}

static void draw_moments(FILE *out, const struct workload *workload, double length, double top)
{
	open_lines(out);
	markup(out, "<path class=\"range\" d=\"");
	EACH (block, workload->timeline) {
		if (block->slowest == block->fastest)
			continue;
		draw_to(out, "M", (block->start + block->end) / 2 / length, block->slowest / top);
		draw_to(out, "L", (block->start + block->end) / 2 / length, block->fastest / top);
	}
	markup(out, "\"/>\n<path class=\"course\" d=\"");
	EACH (block, workload->timeline) {
		draw_to(out, block == workload->timeline.at ? "M" : "L", block->start / length,
			block->throughput / top);
		markup(out, "H%.0f", UNITS * block->end / length);
	}
	markup(out, "\"/>\n</svg>\n");
}

void chart_timeline(FILE *out, const struct workload *workload, double top)
{
	double length = fmax(LAST(workload->timeline).end, 1e-9),
	       step = round_step(length / (TIMELINE_TICKS + 1)), slowest = INFINITY, fastest = 0;

	open_timeline(out, workload, length, top);
	draw_phases(out, workload, length);
	draw_value_axis(out, workload, top);
	for (int tick = 0; tick <= TIMELINE_TICKS + 1 && tick * step <= length; tick++)
		draw_x_tick(out, tick * step / length,
			    number_exact(round(tick * step * 1e9) / 1e9).text);
	draw_moments(out, workload, length, top);
	EACH (block, workload->timeline) {
		slowest = fmin(slowest, block->slowest);
		fastest = fmax(fastest, block->fastest);
	}
	markup(out,
	       "</svg></div><p class=\"axis\">%s</p><figcaption>%s ranges from %s to %s in single "
	       "intervals.</figcaption></figure>\n",
	       isnan(workload->totals.seconds) ? "rows" : "seconds",
	       workload->totals.throughput_name, phrase_throughput(workload, slowest).text,
	       phrase_throughput(workload, fastest).text);
	put_phase_legend(out, workload);
}
