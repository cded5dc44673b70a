#include "trace/code_parts.h"

#include "base/statistics.h"
#include "base/text.h"
#include "trace/missing_symbols.h"
#include "trace/part_sums.h"

/* What a function with no samples of its own must have in its callees, to be a part. */
#define LEAST_CALLER_SHARE 0.005
#define LEAST_CALLER_SAMPLES 5

/* Of a watched run, unless they are asked for. Each takes 5 KB of the report. */
enum { MOST_FUNCTIONS = 1024 };

struct folder {
	struct recording *recording;
	struct calls *calls;
	struct part_sums sums;
	double *totals; /* by column */
	/* By location, or by function where that is enough to go by. */
	VECTOR(struct folded {
		uint32_t part; /* + 1, or 0 */
		double share; /* summed over the columns */
	}) folded;
	VECTOR(double) largest; /* by part: the share of its hottest location */
};

void code_parts_adopt(struct recording *recording, struct calls *calls)
{
	recording->calls = calls;

	calls_settle(calls);
	missing_symbols_warn(calls, recording);
}

/* A line is one part wherever it was inlined, as in perf report. */
static int part_of(const struct folder *folder, uint32_t location, uint32_t *part,
		   struct error *error)
{
	struct code *code = &folder->calls->code;
	enum scope by = folder->recording->by;
	struct source_frame line =
		by == BY_LINE ? *code_source(code, location).at : (struct source_frame){ 0 };
	const struct function *function = code_function(code, location);
	struct recording *recording = folder->recording;
	struct part_label label = { by == BY_MODULE ? function->module : function->name,
				    by == BY_MODULE ? NULL : function->module };
	/* Equal strings of the code are the same pointer. */
	uintptr_t key[] = { (uintptr_t)function->module, (uintptr_t)line.file,
			    line.file	      ? line.line
			    : by == BY_MODULE ? 0
					      : code_function_number(code, location) };

	if (recording_part(recording, KEY(key), part, error))
		return -1;
	if (*part < recording->labels.count)
		return 0;
	label.name = line.file ? arena_printf(&recording->arena, "%s:%u", path_base(line.file),
					      line.line)
			       : label.name;
	EXTEND(recording->labels, (size_t)*part + 1);
	recording->labels.at[*part] = label;
	return 0;
}

static double share_of(const struct folder *folder, const struct weight *weight)
{
	return weight->value > 0 ? weight->value / folder->totals[weight->column] : 0;
}

static int add_sum(struct folder *folder, uint32_t location, const struct weight *weight,
		   struct error *error)
{
	struct calls *calls = folder->calls;
	uint32_t number = folder->recording->by == BY_LINE
				  ? location
				  : code_function_number(&calls->code, location);

	EXTEND(folder->folded, (size_t)number + 1);

	struct folded *folded = &folder->folded.at[number];
	uint32_t part = folded->part - 1;

	if (!folded->part && part_of(folder, location, &part, error))
		return -1;
	folded->part = part + 1;
	folded->share += share_of(folder, weight);
	EXTEND(folder->largest, (size_t)part + 1);
	EXTEND(calls->parts, (size_t)part + 1);
	if (folded->share >= folder->largest.at[part]) {
		folder->largest.at[part] = folded->share;
		calls->parts.at[part] = location;
	}

	struct part_sum *sum = part_sums_at(&folder->sums, part, weight->column);

	sum->value += weight->value;
	sum->samples += weight->samples;
	return 0;
}

static uint32_t function_of(struct calls *calls, const struct weight *weight)
{
	return code_function_number(&calls->code, calls_part_location(calls, weight));
}

/* By function, whether it is too small to be among the largest. For the caller to free. */
static bool *find_minor(const struct folder *folder)
{
	struct calls *calls = folder->calls;
	VECTOR(double) shares = { 0 };

	/* This may still find new functions. */
	EACH (weight, calls->weights) {
		uint32_t function = function_of(calls, weight);

		EXTEND(shares, calls->code.functions.count);
		shares.at[function] += share_of(folder, weight);
	}

	size_t count = calls->code.functions.count;
	double *ranked = xcalloc(count, sizeof(*ranked));
	bool *is_minor = xcalloc(count, sizeof(*is_minor));

	EXTEND(shares, count);
	memcpy(ranked, shares.at, count * sizeof(*ranked));

	double bound = value_of_rank(ranked, count, count - 1 - MOST_FUNCTIONS);

	for (size_t i = 0; i < count; i++)
		calls->minor_functions += is_minor[i] = shares.at[i] > 0 && shares.at[i] <= bound;
	free(ranked);
	free(shares.at);
	return is_minor;
}

static int add_callers(struct folder *folder, struct error *error)
{
	struct calls *calls = folder->calls;
	double *shares = xcalloc(calls->frames.count, sizeof(*shares)), samples = 0;
	int status = 0;

	EACH (weight, calls->weights) {
		shares[weight->frame] += share_of(folder, weight);
		samples += weight->samples;
	}

	double *inclusive = calls_inclusive(calls, shares),
	       least = fmax(LEAST_CALLER_SHARE, samples > 0 ? LEAST_CALLER_SAMPLES / samples : 0);

	for (uint32_t frame = 0; frame < calls->frames.count && !status; frame++) {
		uint32_t location = calls_location(calls, frame),
			 function = calls_function(calls, frame);

		if (inclusive[function] < least || location == UNKNOWN_LOCATION ||
		    (function < folder->folded.count && folder->folded.at[function].part))
			continue;
		status = add_sum(folder, location,
				 &(struct weight){ .column = calls->weights.at->column }, error);
	}
	free(inclusive);
	free(shares);
	return status;
}

int code_parts_emit(struct recording *recording, const struct count *columns, bool are_sampled,
		    bool were_asked_for, struct batcher *batcher, struct error *error)
{
	struct calls *calls = recording->calls;

	if (!calls || !scope_is_code(recording->by) || !batcher->sink->take_parts)
		return 0;

	struct folder folder = { recording, calls,
				 .totals = xcalloc(calls->events.count, sizeof(double)) };
	bool is_brief = !are_sampled && !were_asked_for && recording->by == BY_FUNCTION;

	if (recording->by == BY_LINE)
		code_find_sources(&calls->code);
	EACH (weight, calls->weights)
		folder.totals[weight->column] += weight->value;

	bool *is_minor = is_brief && calls->code.functions.count > MOST_FUNCTIONS
				 ? find_minor(&folder)
				 : NULL;
	int status = 0;

	EACH (weight, calls->weights)
		if (!status && !(is_minor && is_minor[function_of(calls, weight)]))
			status =
				add_sum(&folder, calls_part_location(calls, weight), weight, error);
	free(is_minor);
	if (!status && were_asked_for && recording->by == BY_FUNCTION && calls->has_stacks)
		status = add_callers(&folder, error);
	status = status ? status
			: part_sums_emit(&folder.sums, columns, calls->events.count, are_sampled,
					 batcher, error);
	part_sums_free(&folder.sums);
	free(folder.totals);
	free(folder.folded.at);
	free(folder.largest.at);
	return status;
}
