#include "method/method.h"

/*
 * The pipeline's categories say nothing for or against one of the kernel, such as page faults. And
 * a busy pipeline still has its largest stall.
 */
enum answer causes_agree(const struct cause *a, const struct cause *b)
{
	if (!a->category || !b->category ||
	    (a->category == CATEGORY_SYSTEM) != (b->category == CATEGORY_SYSTEM) ||
	    (a->category == CATEGORY_RETIRING) != (b->category == CATEGORY_RETIRING))
		return ANSWER_UNKNOWN;
	return categories_agree(a->category, b->category) ? ANSWER_YES : ANSWER_NO;
}

enum answer breakdowns_agree(const struct breakdown *a, const struct breakdown *b)
{
	return a->found && b->found ? causes_agree(a->found, b->found) : ANSWER_UNKNOWN;
}

struct method_context context_of(const struct method_context *context, const struct method *method)
{
	struct method_context other = *context;

	for (other.own = context->all.at; other.own->method != method;)
		other.own++;
	return other;
}

bool has_hardware_counts(const struct totals *totals)
{
	EACH (row, totals->events)
		if (!isnan(row->total) && event_is_of_hardware(row->event))
			return true;
	return false;
}

bool context_has_measured(const struct method_context *context)
{
	EACH (breakdown, context->all)
		if (breakdown->standing == STANDING_MEASURED && breakdown->causes.count)
			return true;
	return false;
}

char *cause_label(const struct cause *cause)
{
	char *label = xstrdup(!cause->event && cause->title ? cause->title : cause->name);

	for (char *at = label; !cause->event && (at = strchr(at, '_'));)
		*at = ' ';
	return label;
}
