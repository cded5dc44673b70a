/* HotSpot builds the monitor of synchronized from conditions. */
#include "stacks/runtimes/runtime.h"

static bool detect(const struct mapped_file *file)
{
	return span_is(file->name, "libjvm.so");
}

const struct runtime java_runtime = {
	.detect = detect,
	.lock_functions = "ObjectMonitor::enter",
	.locks_with_conditions = true,
};
