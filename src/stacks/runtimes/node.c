/* Node names its generated code in a perf map, if it is told to, and keeps frame pointers in it. */
#include "base/text.h"
#include "stacks/runtimes/runtime.h"

static bool detect(const struct mapped_file *file)
{
	char name[32];

	snprintf(name, sizeof(name), "%.*s", (int)file->name.length, file->name.at);
	return text_matches_any(NODE_PROGRAMS " libnode.so*", name);
}

const struct runtime node_runtime = {
	.services = { [SERVICE_COLLECTOR] = { "::Heap::CollectGarbage "
					      "::Heap::PerformGarbageCollection "
					      "::ScavengerCollector:: ::Scavenger:: "
					      "::ConcurrentMarking:: ::IncrementalMarking::Step "
					      "::IncrementalMarking::Advance ::Sweeper:: "
					      "::Evacuator:: ::PageEvacuationJob:: "
					      "::PointersUpdatingJob::",
					      "Allocate less in the hotspots, or keep less alive; "
					      "or give the young generation more room, with "
					      "--max-semi-space-size." },
		      [SERVICE_COMPILER] = { "::internal::Compiler::Compile "
					     "::internal::Compiler::GetSharedFunctionInfoForScript "
					     "::OptimizedCompilationJob:: "
					     "::OptimizingCompileDispatcher:: "
					     "::OptimizingCompileTaskExecutor:: "
					     "::MaglevConcurrentDispatcher::",
					     "Load less code, or keep what is compiled, with "
					     "NODE_COMPILE_CACHE; or let one process do more "
					     "work." } },
	.detect = detect,
	.lock_functions = "FutexEmulation::Wait",
	.locks_with_conditions = true,
};
