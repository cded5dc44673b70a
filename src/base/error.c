#include "base/error.h"

#include <stdio.h>
#include <string.h>

void error_format(struct error *error, const char *format, ...)
{
	struct error fresh; /* the old message may be one of the arguments */
	va_list args;

	va_start(args, format);
	vsnprintf(fresh.message, sizeof(fresh.message), format, args);
	va_end(args);
	*error = fresh;
}

void warnings_add(struct warnings *list, const char *code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);
	EACH (old, *list) {
		if (!strcmp(old->message, message)) {
			free(message);
			return;
		}
	}
	*APPEND(*list) = (struct warning){ code, message };
}

void warnings_copy(struct warnings *to, const struct warnings *from)
{
	EACH (warning, *from)
		warnings_add(to, warning->code, "%s", warning->message);
}

void warnings_free(struct warnings *list)
{
	EACH (warning, *list)
		free(warning->message);
	free(list->at);
	*list = (struct warnings){ 0 };
}
