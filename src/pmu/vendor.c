#include "pmu/vendor.h"

#include "base/text.h"
#include "counts/event.h"
#include "counts/event_codes.h"

static enum core host_core(const char *pmu)
{
	return host_cpu() ? cpu_core(host_cpu(), pmu) : CORE_NONE;
}

static bool encode_by_table(const char *name, const char *pmu, struct perf_event_attr *attr)
{
	char *id = host_cpu_id(), *canonical = event_canonical(span_of(name));
	int64_t code = id && cpu_id_vendor(id) == VENDOR_ARM
			       ? arm_event_code(canonical)
			       : x86_event_code(host_core(pmu), canonical);

	free(id);
	free(canonical);
	attr->type = PERF_TYPE_RAW;
	attr->config = (__u64)code;
	return code >= 0;
}

#ifdef HAVE_PFM
#include <perfmon/pfmlib.h>
#include <stdio.h>

#include "base/library.h"

/* clang-format off */
#define FUNCTIONS(F) \
	F(pfm_get_event_attr_info) \
	F(pfm_get_event_info) \
	F(pfm_get_event_next) \
	F(pfm_get_os_event_encoding) \
	F(pfm_get_pmu_info) \
	F(pfm_initialize)
/* clang-format on */

static struct {
	FUNCTIONS(LIBRARY_POINTER)
} library;

/* In a raw encoding for x86: user, kernel, interrupt and enable, which are the kernel's to set. */
#define X86_CONTROL_BITS 0x530000ULL

static bool start_library(void)
{
	return library_load(PFM_SONAME, FUNCTIONS(LIBRARY_NAME), &library) &&
	       library.pfm_initialize() == PFM_SUCCESS;
}

static bool encode_raw(const char *name, bool is_x86, unsigned long long *config)
{
	uint64_t codes[4];
	pfm_pmu_encode_arg_t request = { .codes = codes,
					 .count = ARRAY_SIZE(codes),
					 .size = sizeof(request) };

	/* A second code is for a register of its own, such as the offcore response's. */
	if (library.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &request) !=
		    PFM_SUCCESS ||
	    request.count != 1)
		return false;
	*config = codes[0] & (is_x86 ? ~X86_CONTROL_BITS : 0xffff);
	return true;
}

static bool host_is_x86(void)
{
	char *id = host_cpu_id();
	bool is = id && cpu_id_vendor(id) != VENDOR_ARM;

	free(id);
	return is;
}

/* Unless it is told, libpfm4 gives the large cores' code, which is another event on the small
 * ones. */
bool vendor_encode(const char *name, const char *pmu, struct perf_event_attr *attr)
{
	bool is_small = pmu_same(pmu, "cpu_atom") || pmu_same(pmu, "cpu_lowpower");

	if (encode_by_table(name, pmu, attr))
		return true;
	if (is_small && host_core(pmu) != CORE_GRACEMONT)
		return false;

	/* libpfm4 has EVENT:UMASK for EVENT.UMASK, and no second dot in a umask. */
	char *spelt = xasprintf("%s%s", is_small ? "adl_grt::" : "", name),
	     *dot = strchr(spelt, '.');
	unsigned long long config = 0;

	for (char *at = dot; at; at = strchr(at, '.'))
		*at = at == dot ? ':' : '_';

	bool known = start_library() && encode_raw(spelt, host_is_x86(), &config);

	free(spelt);
	attr->config = config;
	return known;
}

static void add_event(struct vendor_events *events, const char *event, const char *umask,
		      struct arena *arena)
{
	char *spelt = xasprintf("%s%s%s", event, umask ? ":" : "", umask ? umask : "");
	struct vendor_event found = { 0 };
	bool fresh = encode_raw(spelt, host_is_x86(), &found.config);

	EACH (other, events->list)
		fresh &= other->config != found.config;
	if (fresh) {
		found.name = text_lower(
			arena_printf(arena, "%s%s%s", event, umask ? "." : "", umask ? umask : ""));
		*APPEND(events->list) = found;
	}
	free(spelt);
}

static void add_pmu(struct vendor_events *events, const pfm_pmu_info_t *pmu, struct arena *arena)
{
	for (int index = pmu->first_event; index != -1; index = library.pfm_get_event_next(index)) {
		pfm_event_info_t event = { .size = sizeof(event) };
		bool has_umasks = false;

		if (library.pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS ||
		    event.equiv)
			continue;
		for (int i = 0; i < event.nattrs; i++) {
			pfm_event_attr_info_t umask = { .size = sizeof(umask) };

			if (library.pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) !=
				    PFM_SUCCESS ||
			    umask.type != PFM_ATTR_UMASK)
				continue;
			has_umasks = true;
			if (!umask.equiv)
				add_event(events, event.name, umask.name, arena);
		}
		if (!has_umasks)
			add_event(events, event.name, NULL, arena);
	}
}

struct vendor_events vendor_list(const struct cpu *cpu, struct arena *arena)
{
	const char *wanted = cpu ? core_counters(cpu->core)->pfm_name : NULL;
	struct vendor_events events = { 0 };

	if (cpu && (!wanted || cpu->small_core))
		return events;
	if (wanted)
		setenv("LIBPFM_FORCE_PMU", wanted, 1);

	bool has_started = start_library();

	/* A command of ours would inherit it. */
	if (wanted)
		unsetenv("LIBPFM_FORCE_PMU");
	if (!has_started)
		return events;
	for (int number = 0; number < PFM_PMU_MAX && !events.list.count; number++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (library.pfm_get_pmu_info((pfm_pmu_t)number, &pmu) == PFM_SUCCESS &&
		    pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE &&
		    (wanted ? !strcmp(pmu.name, wanted) : strcmp(pmu.name, "ix86arch") != 0))
			add_pmu(&events, &pmu, arena);
	}
	return events;
}

#else

bool vendor_encode(const char *name, const char *pmu, struct perf_event_attr *attr)
{
	return encode_by_table(name, pmu, attr);
}

struct vendor_events vendor_list(const struct cpu *cpu, struct arena *arena)
{
	(void)cpu, (void)arena;
	return (struct vendor_events){ 0 };
}

#endif
