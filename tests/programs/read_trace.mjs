// Usage: node read_trace.mjs ENGINE FILE
// Reads a trace with the engine of Chrome's DevTools, and prints each stack's own microseconds, by thread, as JSON.
import fs from "node:fs";

const [engine, file] = process.argv.slice(2);

await import(`${engine}/analyze-trace.mjs`);

const { TraceModel } = await import(`${engine}/models/trace/trace.js`);
const model = TraceModel.Model.createWithAllHandlers();
const threads = {};

function add(stacks, above, node) {
	const stack = [...above, node.entry.name];

	stacks[stack.join(";")] = (stacks[stack.join(";")] ?? 0) + node.selfTime;
	node.children.forEach((child) => add(stacks, stack, child));
}

// The engine would hang the samples, which are for the Firefox Profiler, below the slices.
await model.parse(JSON.parse(fs.readFileSync(file)).traceEvents.filter((event) => event.cat !== "samples"));
for (const { threads: own } of model.parsedTrace().data.Renderer.processes.values()) {
	for (const { name, tree } of own.values()) {
		tree?.roots.forEach((root) => add(threads[name] ??= {}, [], root));
	}
}
console.log(JSON.stringify(threads));
