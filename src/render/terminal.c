#include "render/terminal.h"

#include "base/number_format.h"
#include "base/utf8.h"
#include "render/axis.h"
#include "render/phrases.h"

enum { PLOT_ROWS = 14, PLOT_MARGIN = 9, MAX_PLOT_COLUMNS = 160 };

const char *terminal_style(const struct view *view, enum style style)
{
	static const char *const codes[] = { "\033[0m", "\033[1m", "\033[2m", "\033[1;31m",
					     "\033[32m" };

	return view->colour ? codes[style] : "";
}

void terminal_paragraph(FILE *out, const struct view *view, enum style style, const char *text)
{
	if (!text)
		return;
	fputs(terminal_style(view, style), out);
	if (view->wrap)
		text_wrap(out, text, 0, view->width);
	else
		fprintf(out, "%s\n", text);
	fputs(terminal_style(view, STYLE_PLAIN), out);
}

void terminal_bar(FILE *out, double share, int width)
{
	static const char *const blocks[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };

	for (long eighths = lround(fmin(fmax(share, 0), 1) * width * 8); eighths > 0; eighths -= 8)
		fputs(blocks[MIN(eighths, 8)], out);
}

void terminal_sparkline(FILE *out, const struct workload *workload, int width)
{
	static const char *const levels[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	size_t count = workload->timeline.count, columns = MIN(count, (size_t)MAX(width, 1));
	double top = 0;

	EACH (block, workload->timeline)
		top = fmax(top, block->throughput);
	for (size_t column = 0; column < columns; column++) {
		size_t first = column * count / columns, end = (column + 1) * count / columns;
		double mean = 0;

		for (size_t i = first; i < end; i++)
			mean += workload->timeline.at[i].throughput / (double)(end - first);
		fputs(levels[(int)fmin(fmax(8 * mean / top, 0), 7)], out);
	}
}

struct canvas {
	const char *cells[PLOT_ROWS][MAX_PLOT_COLUMNS];
	int columns;
	struct axes axes;
};

static void mark(struct canvas *canvas, double x, double throughput, const char *symbol)
{
	double y = throughput / canvas->axes.top;

	if (y >= 0 && y <= 1)
		canvas->cells[lround((1 - y) * (PLOT_ROWS - 1))]
			     [lround(x * (canvas->columns - 1))] = symbol;
}

static void draw(struct canvas *canvas, const struct ceiling *ceiling)
{
	for (int column = 0; column < canvas->columns; column++) {
		double x = (double)column / (canvas->columns - 1),
		       intensity = axes_intensity(&canvas->axes, x);

		mark(canvas, x, roofline_at(&ceiling->metric->roofline, intensity), "·");
		mark(canvas, x, ceiling_at(ceiling, 1 / intensity), "─");
	}
	EACH (point, ceiling->points)
		mark(canvas, axes_x(&canvas->axes, point->intensity), point->throughput, "o");
	mark(canvas, axes_x(&canvas->axes, 1 / ceiling->rate), ceiling->throughput, "█");
}

static void label_decades(FILE *out, const struct canvas *canvas)
{
	int used = 0;

	fprintf(out, "%*s└", PLOT_MARGIN - 1, "");
	for (int column = 0; column < canvas->columns; column++)
		fputs("─", out);
	fputc('\n', out);
	for (int decade = canvas->axes.first_decade; decade <= canvas->axes.last_decade; decade++) {
		struct number_text label = decade_label(decade);
		int length = text_width(label.text);
		int column = PLOT_MARGIN + (int)lround(axes_x(&canvas->axes, pow(10, decade)) *
						       (canvas->columns - length));

		if (column > used)
			used += fprintf(out, "%*s%s", column - used, "", label.text);
	}
	fputc('\n', out);
}

void terminal_plot(FILE *out, const struct workload *workload, const struct ceiling *ceiling,
		   const struct view *view)
{
	struct canvas *canvas = xcalloc(1, sizeof(*canvas));
	char *title = xasprintf("%s against %s for each %s", workload->totals.throughput_name,
				workload->totals.work, ceiling->event->name);

	canvas->columns = MIN(view->width - PLOT_MARGIN, MAX_PLOT_COLUMNS);
	canvas->axes = axes_for(ceiling);
	draw(canvas, ceiling);
	terminal_paragraph(out, view, STYLE_BOLD, title);
	for (int row = 0; row < PLOT_ROWS; row++) {
		int last = canvas->columns;

		fprintf(out, "%*s │", PLOT_MARGIN - 2,
			row % 4 != 1
				? ""
				: phrase_throughput(workload,
						    canvas->axes.top *
							    (1 - row / (double)(PLOT_ROWS - 1)))
					  .text);
		while (last && !canvas->cells[row][last - 1])
			last--;
		for (int column = 0; column < last; column++)
			fputs(canvas->cells[row][column] ? canvas->cells[row][column] : " ", out);
		fputc('\n', out);
	}
	label_decades(out, canvas);
	terminal_paragraph(out, view, STYLE_FAINT,
			   "─ ceiling   · best seen in training   o samples   █ the whole run");
	free(title);
	free(canvas);
}
