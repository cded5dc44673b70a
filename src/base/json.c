#include "base/json.h"

#include <math.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void json_init(void)
{
	json_set_alloc_funcs(xmalloc, free);
}

json_t *json_figure(double value)
{
	if (!isfinite(value))
		return json_null();
	if (value == floor(value) && fabs(value) < 0x1p53)
		return json_integer((json_int_t)value);
	return json_real(value);
}

json_t *json_text(const char *text)
{
	return text ? json_string(text) : json_null();
}

const char *json_member_text(const json_t *object, const char *key, const char *fallback)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : fallback;
}

json_t *json_read_input(struct input *input, size_t max_bytes, struct error *error)
{
	json_error_t syntax;

	if (input->size <= max_bytes && input_fill(input, max_bytes + 1, error))
		return NULL;

	struct span text = input_buffered(input);

	if (input->size > max_bytes || text.length > max_bytes) {
		error_format(error, "%s: larger than the limit of %zu MiB", input->name,
			     max_bytes >> 20);
		return NULL;
	}
	if (input_bad_end(input)) {
		error_format(error, "%s: %s\nCopy the file again.", input->name,
			     input_bad_end(input));
		return NULL;
	}
	if (span_starts(text, BYTE_ORDER_MARK))
		text = span_skip(text, strlen(BYTE_ORDER_MARK));

	json_t *root = json_loadb(text.at, text.length, 0, &syntax);

	if (!root)
		error_format(error, "%s:%d:%d: not valid JSON: %s", input->name, syntax.line,
			     syntax.column, syntax.text);
	return root;
}

json_t *json_read_file(const char *path, size_t max_bytes, struct error *error)
{
	struct input input;
	json_t *root = input_open(&input, path, NULL, error)
			       ? NULL
			       : json_read_input(&input, max_bytes, error);

	input_close(&input);
	return root;
}
