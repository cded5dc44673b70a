/* The text of a line of source, where its file is at hand. */
#ifndef SYMBOLS_SOURCE_TEXT_H
#define SYMBOLS_SOURCE_TEXT_H

#include "symbols/code.h"

/*
 * file is one of the location's, and the result one of the code's strings. NULL if the file is not
 * there, is barred to whoever named it, or has been written since the recording. Lines of one file
 * are found fastest in rising order.
 */
const char *source_text(struct code *code, uint32_t location, const char *file, unsigned line);

#endif
