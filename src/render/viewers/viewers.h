/* What the formats for other viewers share. */
#ifndef RENDER_VIEWERS_VIEWERS_H
#define RENDER_VIEWERS_VIEWERS_H

#include "render/render.h"

/* Fails unless every input has samples. */
int viewers_check(const struct report *report, const char *format, struct error *error);
/* The event of a column of the recording's call tree, or NULL. */
const struct event *viewers_event(const struct recording *recording, uint32_t column);
/* Whether its samples' periods are nanoseconds. */
bool viewers_is_time(const struct event *event);
/* "app-123", printable. For the caller to free. */
char *viewers_thread_name(const struct history_thread *thread);

#endif
