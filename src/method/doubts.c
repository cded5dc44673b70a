#include "method/doubts.h"

const struct doubt_row doubt_table[DOUBT_COUNT] = {
	[DOUBT_METHODS_DISAGREE] = { "methods-disagree", CONFIDENCE_LOW,
				     "a trained model points to another category" },
	[DOUBT_FEW_SAMPLES] = { "few-samples", CONFIDENCE_LOW, "it rests on under 20 samples" },
	[DOUBT_REFUTED] = { "refuted", CONFIDENCE_LOW, "the run is faster than the model allows" },
	[DOUBT_MOSTLY_OUTSIDE] = { "mostly-outside", CONFIDENCE_LOW,
				   "over half of the run is unlike the training data" },
	[DOUBT_OTHER_CPU] = { "other-cpu", CONFIDENCE_LOW, "the model is of another CPU" },
	[DOUBT_NO_BETTER_THAN_MEAN] = { "no-better-than-mean", CONFIDENCE_LOW,
					"the model predicts no better than its training mean" },
	[DOUBT_TOO_RARE] = { "too-rare", CONFIDENCE_LOW,
			     "the event is too rare to cost that much" },
	[DOUBT_WEAK_SELF_FIT] = { "weak-self-fit", CONFIDENCE_LOW,
				  "it rests on a weak correlation within this run" },
	[DOUBT_INCONSISTENT] = { "inconsistent", CONFIDENCE_LOW,
				 "the top-down shares do not add up" },
	[DOUBT_MUCH_UNEXPLAINED] = { "much-unexplained", CONFIDENCE_LOW,
				     "much more of the time is unexplained" },
	[DOUBT_FRONT_END_UNCOUNTED] = { "front-end-uncounted", CONFIDENCE_LOW,
					"the front end's stalls were not counted" },
	[DOUBT_WIDE_SHARE] = { "wide-share", CONFIDENCE_LOW,
			       "its share could also be under a tenth" },
	[DOUBT_MOSTLY_IDLE] = { "mostly-idle", CONFIDENCE_LOW, "the machine is mostly idle" },
	[DOUBT_AMBIGUOUS_EVENT] = { "ambiguous-event", CONFIDENCE_LOW,
				    "on some CPUs this event costs far less, so give --cpu" },
	[DOUBT_START_UP] = { "start-up", CONFIDENCE_LOW,
			     "the run is so short that this may be its start-up" },
	[DOUBT_HAND_OVERS] = { "hand-overs", CONFIDENCE_LOW,
			       "its threads switch so often that they may be waiting for each "
			       "other, which more CPUs would not end" },
	[DOUBT_MOSTLY_UNOBSERVED] = { "mostly-unobserved", CONFIDENCE_LOW,
				      "over half of the time was not observed" },
	[DOUBT_ESTIMATE] = { "estimate", CONFIDENCE_MEDIUM,
			     "this is an estimate from typical costs" },
	[DOUBT_HINT_DISAGREES] = { "hint-disagrees", CONFIDENCE_MEDIUM,
				   "weaker evidence points to another category" },
	[DOUBT_REASON_UNSEEN] = { "reason-unseen", CONFIDENCE_MEDIUM,
				  "the recording does not show the reason" },
	[DOUBT_PARTLY_UNOBSERVED] = { "partly-unobserved", CONFIDENCE_MEDIUM,
				      "over a tenth of the time was not observed" },
	[DOUBT_BLIND_SPOT] = { "blind-spot", CONFIDENCE_MEDIUM,
			       "some threads or their waits could not be seen" },
	[DOUBT_HIDDEN_LOCK] = { "hidden-lock", CONFIDENCE_MEDIUM,
				"its threads often wake each other, so a lock that cannot be seen "
				"may be the cause" },
	[DOUBT_FAULT_COST] = { "fault-cost", CONFIDENCE_MEDIUM,
			       "sys time is split by the count of page faults" },
	[DOUBT_DISK_COST] = { "disk-cost", CONFIDENCE_MEDIUM,
			      "sys time is split by the count of waits for the disk" },
	[DOUBT_BRIEF] = { "brief", CONFIDENCE_MEDIUM, "the run is very short" },
	[DOUBT_PLACE_UNKNOWN] = { "place-unknown", CONFIDENCE_MEDIUM,
				  "most of that time is in no known function" },
	[DOUBT_RUNTIME_UNSEEN] = { "runtime-unseen", CONFIDENCE_MEDIUM,
				   "only the runtime's own frames were seen, and not the function "
				   "that runs or awaits" },
	[DOUBT_BROKEN_STACKS] = { "broken-stacks", CONFIDENCE_MEDIUM,
				  "most stacks could not be unwound to their end" },
	[DOUBT_PLACE_UNSURE] = { "place-unsure", CONFIDENCE_MEDIUM,
				 "its place rests on under 50 samples" },
	[DOUBT_NAMES_UNCHECKED] = { "names-unchecked", CONFIDENCE_MEDIUM,
				    "the names are from files that may not be those that ran" },
	[DOUBT_SMALL_SHARE] = { "small-share", CONFIDENCE_MEDIUM,
				"it accounts for under a quarter of the time" },
	[DOUBT_CLOSE_RIVAL] = { "close-rival", CONFIDENCE_MEDIUM,
				"another category is close behind" },
	[DOUBT_MULTIPLEXED] = { "multiplexed", CONFIDENCE_MEDIUM,
				"the event was counted for under a quarter of the time" },
	[DOUBT_PARTLY_OUTSIDE] = { "partly-outside", CONFIDENCE_MEDIUM,
				   "over a fifth of the run is unlike the training data" },
	[DOUBT_ERROR_UNKNOWN] = { "error-unknown", CONFIDENCE_MEDIUM,
				  "the model has too few workloads to know its error" },
	[DOUBT_LITTLE_BETTER_THAN_MEAN] = { "little-better-than-mean", CONFIDENCE_MEDIUM,
					    "the model predicts little better than its training "
					    "mean" },
	[DOUBT_CEILING_FAR_ABOVE] = { "ceiling-far-above", CONFIDENCE_MEDIUM,
				      "something else slows the run too" },
	[DOUBT_WIDE_RANGE] = { "wide-range", CONFIDENCE_MEDIUM,
			       "the range of the ceiling is fourfold or more" },
	[DOUBT_FEW_INTERVALS] = { "few-intervals", CONFIDENCE_MEDIUM,
				  "there are too few intervals to know the variance" },
	[DOUBT_UNKNOWN_EVENT] = { "unknown-event", CONFIDENCE_MEDIUM,
				  "the event is not a known one, and may be a symptom" },
	[DOUBT_SELF_FIT] = { "self-fit", CONFIDENCE_MEDIUM,
			     "a correlation within one run misses constant costs" },
	[DOUBT_SHORT_MULTIPLEXED] = { "short-multiplexed", CONFIDENCE_MEDIUM,
				      "the events were multiplexed in a short run" },
	[DOUBT_CPU_ASSUMED] = { "cpu-assumed", CONFIDENCE_MEDIUM,
				"the CPU is a guess, and others have other formulas" },
	[DOUBT_HIDDEN_SHARES] = { "hidden-shares", CONFIDENCE_MEDIUM,
				  "toplev hid some shares for a part of the run" },
};

enum confidence confidence_with(doubt_set doubts)
{
	enum confidence confidence = CONFIDENCE_HIGH;

	for (int doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (doubts >> doubt & 1 && doubt_table[doubt].cap < confidence)
			confidence = doubt_table[doubt].cap;
	return confidence;
}

const char *confidence_name(enum confidence confidence)
{
	static const char *const names[] = { "low", "medium", "high" };

	return names[confidence];
}
