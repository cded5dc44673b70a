#include "trace/missing_symbols.h"

#include "base/text.h"
#include "base/utf8.h"

/* Below this, a stripped library is not worth a warning. */
#define LEAST_NAMELESS_SHARE 0.05

struct missing_symbols {
	struct text_list missing, barred, hidden, generated, changed, overwritten, too_new,
		unchecked, stripped, cut;
};

/* By module, the largest share of any column that is in its nameless code, with no script to answer
 * for it. */
static double *nameless_shares(struct calls *calls)
{
	double *shares = xcalloc(calls->code.modules.count, sizeof(*shares)),
	       *totals = xcalloc(calls->events.count, sizeof(*totals));
	VECTOR(double) sums = { 0 };
	struct keys index = { 0 };

	EACH (weight, calls->weights)
		totals[weight->column] += weight->value;
	EACH (weight, calls->weights) {
		uint32_t location = calls_location(calls, weight->frame),
			 module = calls->code.locations.at[location].module;

		if (code_function(&calls->code, location)->is_named || !(weight->value > 0) ||
		    calls->frames.at[weight->frame].owner == OWNER_SCRIPT ||
		    calls->frames.at[weight->frame].owner == OWNER_STANDARD)
			continue;

		uint32_t number = keys_add(&index, key_of_pair(module, weight->column));

		EXTEND(sums, (size_t)number + 1);
		sums.at[number] += weight->value / totals[weight->column];
		shares[module] = MAX(shares[module], sums.at[number]);
	}
	keys_free(&index);
	free(sums.at);
	free(totals);
	return shares;
}

static void sort_module(struct missing_symbols *lists, const struct module *module, double nameless)
{
	char *path = text_excerpt(span_of(module->path));
	bool is_file = path[0] == '/',
	     is_missing = module->state == MODULE_MISSING && module->has_table;

	if (module->state == MODULE_OTHER_BUILD)
		text_list_add(&lists->changed, path);
	else if (module->state == MODULE_OVERWRITTEN)
		text_list_add(&lists->overwritten, path);
	else if (module->state == MODULE_BARRED && module->has_table)
		text_list_add(module->kind == MODULE_KERNEL ? &lists->hidden : &lists->barred,
			      path);
	else if (is_missing && module->kind == MODULE_GENERATED && !module->is_walked)
		text_list_add(&lists->generated, path);
	else if (is_missing && module->kind != MODULE_GENERATED &&
		 (is_file || module->kind == MODULE_KERNEL))
		text_list_add(&lists->missing, path);
	else if (is_file && !is_missing && nameless >= LEAST_NAMELESS_SHARE)
		text_list_add(module->binary && binary_is_cut(module->binary) ? &lists->cut
									      : &lists->stripped,
			      path);
	if (module->has_too_new_lines)
		text_list_add(&lists->too_new, path);
	if (module->binary && module->binary->is_unchecked && module->has_table)
		text_list_add(&lists->unchecked, path);
	free(path);
}

static void warn_of(struct text_list *list, const char *code, const char *what, const char *remedy,
		    struct warnings *warnings)
{
	if (list->count)
		warnings_add(warnings, code, "%s: %s. %s", what, text_list_end(list), remedy);
	free(list->text);
}

void missing_symbols_warn(struct calls *calls, struct recording *recording)
{
	struct warnings *warnings = &recording->warnings;
#ifdef HAVE_ELF
	const char *remedy = "Bring the files with perf archive, or give --symfs or --kallsyms";
#else
	const char *remedy =
		"This build has no libelf: install libdw-dev and build spire-perf again";
#endif
	double *nameless = nameless_shares(calls);
	struct missing_symbols lists = { 0 };

	EACH (module, calls->code.modules)
		sort_module(&lists, *module, nameless[(*module)->number]);
	free(nameless);
	warn_of(&lists.changed, "build-id-differs",
		"rebuilt since the recording, by its build id, inode or date, so grouped by module",
		"Give the recorded build with --symfs, or record again", warnings);
	warn_of(&lists.overwritten, "build-id-differs",
		"overwritten before its names were read, so grouped by module",
		"Leave the file as it is until the report is done", warnings);
	warn_of(&lists.missing, "no-symbols", "no symbols, so grouped by module", remedy, warnings);
	warn_of(&lists.barred, "barred-files",
		"no symbols, as only regular files are read that the recorded user could read, and "
		"only that user's perf maps",
		"If you trust the recording and these files, make them your own with chown",
		warnings);
	warn_of(&lists.hidden, "no-symbols", "no symbols, as the kernel hides its addresses",
		"Run spire-perf as root, or set kernel.kptr_restrict to 0 and "
		"kernel.perf_event_paranoid to 1",
		warnings);
	warn_of(&lists.generated, "no-symbols", "generated code has no names, for lack of its map",
		"Use spire-perf record, or run node with --perf-basic-prof, or java with "
		"-XX:+UnlockDiagnosticVMOptions "
		"-XX:+DumpPerfMapAtExit",
		warnings);
	warn_of(&lists.stripped, "stripped", "functions have no names where the file is stripped",
		"Install the debug package, set DEBUGINFOD_URLS, or build with -g and do not strip",
		warnings);
	warn_of(&lists.cut, "stripped", "functions have no names where the file is damaged",
		"Copy it again, whole", warnings);
	warn_of(&lists.too_new, "debug-info-unread",
		"lines or inlined functions may be missing, as this libdw reads neither zstd "
		"sections nor .dwp files",
		"Use objcopy --decompress-debug-sections, keep the .dwo files, or build spire-perf "
		"with elfutils 0.191",
		warnings);
	recording->limits[LIMIT_UNCHECKED_FILES] |= lists.unchecked.count > 0;
	warn_of(&lists.unchecked, limit_code(LIMIT_UNCHECKED_FILES),
		"the names may be wrong, as the recording has no build ids and nothing else shows "
		"that these are the files that ran",
		"Record with --buildid-mmap, or give the recorded files with --symfs", warnings);
	if (calls->cut_stacks)
		warnings_add(
			warnings, "many-stacks",
			"the call tree reached its limit of %zu frames, so %llu later stacks have "
			"lost their callers. Record for a shorter time",
			calls->most_frames, (unsigned long long)calls->cut_stacks);
}
