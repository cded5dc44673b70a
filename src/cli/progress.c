#include "cli/progress.h"

#include <math.h>
#include <unistd.h>

#include "base/input.h"
#include "base/utf8.h"

#define QUIET_SECONDS 0.5
#define REDRAW_SECONDS 0.1
#define LOG_SECONDS 5

enum { BAR_WIDTH = 24, WHAT_WIDTH = 45 };

/* The lock of stderr guards these. */
static double next_time;
static bool is_shown;

static void draw(const char *what, double share)
{
	fputs("\r[", stderr);
	for (int i = 0; i < BAR_WIDTH; i++)
		fputc(i < share * (double)BAR_WIDTH ? '#' : '.', stderr);
	fprintf(stderr, "] %3.0f%%  ", 100 * fmin(share, 1));
	text_column(stderr, what, MIN(text_width(what), WHAT_WIDTH));
	fputs("\033[K", stderr);
	is_shown = true;
}

void progress_show(const char *what, double share)
{
	double now = monotonic_seconds();

	flockfile(stderr);
	if (next_time == 0) {
		next_time = isatty(STDERR_FILENO) ? now + QUIET_SECONDS : INFINITY;
	} else if (now >= next_time) {
		draw(what, share);
		next_time = now + REDRAW_SECONDS;
	}
	funlockfile(stderr);
}

void progress_tell(const char *what, double share)
{
	static double next_line;

	if (isatty(STDERR_FILENO)) {
		draw(what, share);
	} else if (monotonic_seconds() >= next_line) {
		fprintf(stderr, "spire-perf: %s\n", what);
		next_line = monotonic_seconds() + LOG_SECONDS;
	}
}

void progress_clear(void)
{
	flockfile(stderr);
	if (is_shown)
		fputs("\r\033[K", stderr);
	is_shown = false;
	funlockfile(stderr);
}
