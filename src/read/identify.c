#include "read/identify.h"

#include "base/text.h"
#include "read/perfdata/perfdata.h"
#include "read/read.h"

enum { HEAD_BYTES = 64 << 10, MODEL_HEAD_BYTES = 256 };

/* Our own reports, which a reader could take for counts. */
static bool is_report(struct span head)
{
	static const char *const marks[] = { "\nEvents\n", ". Confidence: ", "(Topdown metrics)\n=",
					     "(uarch metrics)\n=" };
	struct span line = span_cut(&(struct span){ head.at, head.length }, '\n');
	char *first = xstrndup(line.at, line.length);
	bool is_ours = text_matches_any("<!doctype* workload?pmu?* quantity?pmu?* "
					"*Area?Value?Unit* time?level?stage*",
					first);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		is_ours |= span_find(head, marks[i]) != NULL;
	free(first);
	return is_ours;
}

static int take_first(void *context, const struct batch *batch, struct error *error)
{
	*(enum content *)context = batch->layout->is_paired ? CONTENT_SAMPLE_FILE : CONTENT_COUNTS;
	return FAIL(error, "that is enough to tell");
}

static enum content read_first_counts(const char *path)
{
	enum content content = CONTENT_OTHER;
	struct recording recording;
	struct error ignored;

	recording_init(&recording, path);
	read_recording(path, &(struct read_options){ .jobs = 1 }, &recording,
		       &(struct sink){ take_first, NULL, &content }, &ignored);
	/* These are also what --format toplev, topdown-tool and folded write. */
	if (recording.printer >= PRINTER_TOPLEV ||
	    (recording_is_sampled(&recording) && !strcmp(recording.events.at->name, "samples")))
		content = CONTENT_OTHER;
	recording_free(&recording);
	return content;
}

enum content identify(const char *path)
{
	enum content content = CONTENT_OTHER;
	struct input input;
	struct error ignored;

	if (!input_open(&input, path, NULL, &ignored) &&
	    !input_fill(&input, HEAD_BYTES, &ignored)) {
		struct span head = input_buffered(&input);

		if (perfdata_recognises(head))
			content = CONTENT_PERF_DATA;
		else if (span_starts(head, "{") &&
			 span_find((struct span){ head.at, MIN(head.length, MODEL_HEAD_BYTES) },
				   "\"spire-perf model\""))
			content = CONTENT_MODEL;
		else if (!is_report(head))
			content = read_first_counts(path);
	}
	input_close(&input);
	return content;
}
