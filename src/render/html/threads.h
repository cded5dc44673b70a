/* A timeline of states for each thread. */
#ifndef RENDER_HTML_THREADS_H
#define RENDER_HTML_THREADS_H

#include <stdio.h>

#include "counts/thread_timeline.h"

void chart_threads(FILE *out, const struct thread_timeline *timeline);

#endif
