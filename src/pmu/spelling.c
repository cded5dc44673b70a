#include "pmu/spelling.h"

#include "base/text.h"
#include "counts/event.h"
#include "counts/event_codes.h"

/* The kernel lists Arm's events below this in sysfs. */
enum { ARM_FIRST_UNLISTED = 0x40 };

const char *spelt_by_name(const char *event, const char *kind, struct arena *arena)
{
	if (!kind)
		return arena_strdup(arena, event);
	if (!strncmp(event, "cpu/", 4))
		return arena_printf(arena, "%s%s", kind, event + 3);
	return strchr(event, '/') ? arena_strdup(arena, event)
				  : arena_printf(arena, "%s/%s/", kind, event);
}

/* added is a counter mask that the name does not imply, or 0. */
static char *spelt_for_x86(const char *name, const char *kind, uint64_t code, unsigned added)
{
	char *text = xasprintf("%s/event=%#x", kind ? kind : "cpu",
			       (unsigned)((code & 0xff) | code >> X86_EVENT_HIGH << 8));
	unsigned umask = code >> X86_UMASK & 0xff, cmask = added ? added : code >> X86_CMASK & 0xff;

	if (umask)
		text_append(&text, ",umask=%#x", umask);
	if (cmask)
		text_append(&text, ",cmask=%u", cmask);
	text_append(&text, "%s,name=%s%s%s", code >> X86_EDGE & 1 ? ",edge=1" : "",
		    kind ? kind : "", kind ? "." : "", name);
	text_append(&text, added ? ":c%u/" : "/", added);
	return text;
}

const char *spelt_for_perf(const char *event, const char *kind, enum core core, struct arena *arena)
{
	char *name = arena_adopt(arena, event_canonical(span_of(event))),
	     *mask = strstr(name, ",cmask=");
	unsigned added = 0;

	if (mask && span_is_digits(span_of(mask + strlen(",cmask=")))) {
		added = (unsigned)strtoul(mask + strlen(",cmask="), NULL, 10);
		*mask = '\0';
	}
	/* Up to Skylake, every perf has the names. */
	if (core > CORE_SKYLAKE && x86_event_code(core, name) >= 0)
		return arena_adopt(
			arena,
			spelt_for_x86(name, kind, (uint64_t)x86_event_code(core, name), added));
	if (core_vendor(core) == VENDOR_ARM && !kind && arm_event_code(name) >= ARM_FIRST_UNLISTED)
		return arena_printf(arena, "r%lx/name=%s/", arm_event_code(name), name);
	return spelt_by_name(event, kind, arena);
}
