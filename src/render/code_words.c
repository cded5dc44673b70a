#include "render/code_words.h"

#include "base/text.h"
#include "symbols/demangle.h"

#define NEARLY_ALL 0.9

const char *hotspot_name(const struct hotspot *hotspot)
{
	return hotspot->signature ? hotspot->signature : hotspot->function;
}

char *words_of_line(const struct hot_line *line)
{
	return line->file ? xasprintf("%s:%u", path_base(line->file), line->line) : NULL;
}

char *words_of_hotspot(const struct hotspot *hotspot)
{
	const struct hot_line *hottest = hotspot_line(hotspot);

	if (!hotspot->is_named && text_matches_any("perf-*.map", hotspot->module))
		return xstrdup("generated code that has no name");
	if (!hotspot->is_named)
		return xasprintf("unnamed code of %s", hotspot->module);

	char *text = name_shortened(hottest->file ? hotspot->function : hotspot_name(hotspot),
				    SPOKEN_NAME_WIDTH),
	     *line = words_of_line(hottest),
	     *inlined =
		     hottest->inlined ? name_shortened(hottest->inlined, SPOKEN_NAME_WIDTH) : NULL;

	if (line)
		text_append(&text, " (%s%s%s)", line, inlined ? ", in the inlined " : "",
			    inlined ? inlined : "");
	free(line);
	free(inlined);
	if (hotspot->owner != OWNER_SCRIPT && hotspot->callees.count &&
	    !hotspot->callees.at->is_named && hotspot->callees.at->share > 0.5)
		text_append(&text, " and unnamed code that it calls");
	return text;
}

char *words_of_neighbours(const struct neighbours *neighbours, int name_width)
{
	char *text = NULL;

	for (size_t i = 0; i < neighbours->count; i++) {
		char *name = name_shortened(neighbours->at[i].function, name_width);

		text_append(&text, "%s%s%s", i ? ", " : "",
			    neighbours->at[i].is_named ? "" : "unnamed code ", name);
		free(name);
		if (neighbours->at[i].share >= NEARLY_ALL)
			break;
		text_append(&text, " %.0f%%", 100 * neighbours->at[i].share);
	}
	return text;
}
