/* Places in the code, in words. The caller frees the results. */
#ifndef RENDER_CODE_WORDS_H
#define RENDER_CODE_WORDS_H

#include "method/explanation.h"

/* In a sentence, a name is shortened to this many columns. */
enum { SPOKEN_NAME_WIDTH = 60 };

/* With its parameters or its file, if another has the same name. */
const char *hotspot_name(const struct hotspot *hotspot);
/* "parse.c:42"; NULL if the line is unknown. */
char *words_of_line(const struct hot_line *line);
/* "parse (parse.c:42)", or "unnamed code of libz.so.1". */
char *words_of_hotspot(const struct hotspot *hotspot);
/* "main", or "parse 60%, print 30%"; NULL if there are none. */
char *words_of_neighbours(const struct neighbours *neighbours, int name_width);

#endif
