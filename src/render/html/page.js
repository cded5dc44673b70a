// Adds sorting, filtering, zooming, searching and the values of points. The page reads whole without it.
"use strict";

const FEW_ROWS = 12;
const LABELLED_WIDTH = 3; // percent
const MARK_RADIUS = 6; // pixels

function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	made.append(...children);
	return made;
}

function searchBox(label, act) {
	const input = element("input", { type: "search", placeholder: label, ariaLabel: label });
	input.addEventListener("input", () => act(input.value.toLowerCase()));
	return input;
}

function sortRows(table, heading) {
	const numeric = heading.classList.contains("n");
	const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
	const collator = new Intl.Collator(undefined, { numeric: true });
	const keyed = [...table.tBodies[0].rows].map((row) => {
		const cell = row.cells[heading.cellIndex];
		return { row, key: numeric ? cell.dataset.v : cell.textContent };
	});
	const order = (a, b) => (numeric ? a - b : collator.compare(a, b)) * (descending ? -1 : 1);

	// What is unknown goes last either way.
	keyed.sort((a, b) => (a.key === "") - (b.key === "") || order(a.key, b.key));
	table.tBodies[0].append(...keyed.map(({ row }) => row));
	for (const other of heading.parentNode.cells) {
		other.ariaSort = null;
	}
	heading.ariaSort = descending ? "descending" : "ascending";
}

function enhanceTable(holder) {
	const table = holder.querySelector("table");
	const rows = [...table.tBodies[0].rows];
	const count = element("output", {});
	const filter = searchBox("Filter rows", (wanted) => {
		for (const row of rows) {
			row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
		}
		count.value = wanted ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "";
	});

	// The rows of a tree mean nothing in another order.
	for (const heading of ["walltime", "topdown", "loop"].includes(holder.dataset.table) ? [] : table.tHead.rows[0].cells) {
		const button = element("button", { type: "button" }, heading.textContent);
		button.addEventListener("click", () => sortRows(table, heading));
		heading.replaceChildren(button);
	}
	if (rows.length > FEW_ROWS) {
		holder.prepend(element("div", { className: "controls" }, filter, count));
	}
}

function zoom(frames, left, width) {
	for (const frame of frames) {
		const start = Math.max(frame.left, left);
		const shown = 100 * (Math.min(frame.left + frame.width, left + width) - start) / width;

		// Widths are rounded, so a neighbour may overlap by a hair.
		frame.node.style.display = shown * width > 0.1 ? "" : "none";
		frame.node.setAttribute("x", `${100 * (start - left) / width}%`);
		frame.node.setAttribute("width", `${Math.max(shown, 0)}%`);
		frame.node.setAttribute("tabindex", shown >= LABELLED_WIDTH ? 0 : -1);
		frame.label.classList.toggle("small", shown < LABELLED_WIDTH);
	}
}

// Returns the share that the matches cover. Frames come callers first, from left to right.
function search(frames, wanted) {
	let covered = 0;
	let reached = 0;

	for (const frame of frames) {
		const found = wanted !== "" && frame.name.includes(wanted);

		frame.node.classList.toggle("found", found);
		if (found && frame.left + frame.width / 2 > reached) {
			covered += frame.width;
			reached = frame.left + frame.width;
		}
	}
	return covered;
}

// Scrolls the graph, and not the page, to the widest match that is shown.
function reveal(frames, scroller) {
	const widest = frames.filter(({ node }) => node.classList.contains("found") && !node.style.display)
		.reduce((best, frame) => (best && best.width >= frame.width ? best : frame), null);

	if (widest) {
		scroller.scrollTop = widest.node.getAttribute("y") - scroller.clientHeight / 2;
	}
}

function enhanceFlames(holder, number) {
	const graph = holder.querySelector(".graph");
	const frames = [...graph.querySelectorAll(".frame")].map((node) => ({
		node,
		label: node.querySelector("text"),
		title: node.querySelector("title").textContent,
		name: node.querySelector("title").textContent.replace(/: [^:]*$/, "").toLowerCase(),
		left: parseFloat(node.getAttribute("x")),
		width: parseFloat(node.getAttribute("width")),
	}));
	const status = element("output", {});
	const reset = element("button", { type: "button" }, "Reset zoom");
	const show = (left, width) => {
		zoom(frames, left, width);
		reset.disabled = width === 100;
	};
	// The history has the zoom of each graph, so that Back undoes one.
	const visit = (left, width) => {
		history.pushState({ ...history.state, [number]: [left, width] }, "");
		show(left, width);
	};
	const finder = searchBox("Search functions", (wanted) => {
		const covered = search(frames, wanted);

		graph.classList.toggle("searching", wanted !== "");
		status.value = wanted ? `${covered.toFixed(1)}% matched` : "";
		reveal(frames, graph.parentNode);
	});
	const reading = element("output", { className: "reading" });

	for (const { node, left, width, title } of frames) {
		for (const event of ["pointerenter", "focus"]) {
			node.addEventListener(event, () => (reading.value = title));
		}
		node.setAttribute("role", "button");
		node.addEventListener("click", () => visit(left, width));
		node.addEventListener("keydown", (event) => {
			if (event.key === "Enter" || event.key === " ") {
				event.preventDefault();
				visit(left, width);
			}
		});
	}
	holder.addEventListener("keydown", (event) => event.key === "Escape" && visit(0, 100));
	reset.addEventListener("click", () => visit(0, 100));
	addEventListener("popstate", () => show(...(history.state?.[number] ?? [0, 100])));
	holder.prepend(element("div", { className: "controls" }, finder, reset, status));
	holder.append(reading);
	show(0, 100);
}

// Each point is x|y|its value on x|its value on y, with x and y from 0 to 1. A mark has its name too.
function enhancePlot(plot) {
	const marks = [...plot.querySelectorAll(".mark")].map((mark) => [
		...["x", "y"].map((axis) => parseFloat(mark.getAttribute(axis)) / 100), mark.dataset.across, mark.dataset.up, mark.dataset.name]);
	const points = [...plot.dataset.points.split(";").filter(Boolean).map((point) => point.split("|")), ...marks].sort((a, b) => a[0] - b[0]);
	const canvas = plot.querySelector("svg");
	const cursor = document.createElementNS(canvas.namespaceURI, "circle");
	const reading = element("output", { className: "reading" });
	let chosen = -1;
	const choose = (index) => {
		chosen = Math.min(Math.max(index, 0), points.length - 1);

		const [x, y, across, up, mark] = points[chosen];

		for (const [name, value] of Object.entries({ class: "cursor", r: 5, cx: `${100 * x}%`, cy: `${100 * y}%` })) {
			cursor.setAttribute(name, value);
		}
		reading.value = `${mark ? `${mark}: ` : ""}${plot.dataset.y} ${up} at ${plot.dataset.x === "row" ? `row ${across}` : `${across} ${plot.dataset.x}`}`;
	};

	if (!points.length) {
		return;
	}
	canvas.addEventListener("pointermove", (event) => {
		const box = canvas.getBoundingClientRect();
		const distances = points.map(([x, y, , , mark]) =>
			Math.hypot(box.left + x * box.width - event.clientX, box.top + y * box.height - event.clientY) - (mark ? MARK_RADIUS : 0));

		choose(distances.indexOf(Math.min(...distances)));
	});
	plot.addEventListener("keydown", (event) => {
		const next = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: points.length }[event.key];

		if (next !== undefined) {
			event.preventDefault();
			choose(next);
		}
	});
	plot.addEventListener("focus", () => choose(chosen));
	Object.assign(plot, { tabIndex: 0, role: "group", ariaLabel: "The arrow keys go through its points" });
	canvas.append(cursor);
	plot.nextElementSibling.after(reading);
}

// Under the pointer, a lane tells the time and the state.
function enhanceLane(lane) {
	const canvas = lane.querySelector("svg");
	const reading = element("output", {});

	canvas.addEventListener("pointermove", (event) => {
		const box = canvas.getBoundingClientRect();
		const seconds = lane.parentNode.dataset.seconds * (event.clientX - box.left) / box.width;

		reading.value = ` · at ${seconds.toPrecision(3)} s: ${event.target.dataset.state ?? "not there"}`;
	});
	canvas.addEventListener("pointerleave", () => (reading.value = ""));
	lane.querySelector("p").append(reading);
}

document.querySelectorAll(".lanes li").forEach(enhanceLane);
document.querySelectorAll(".table").forEach(enhanceTable);
document.querySelectorAll(".flames").forEach(enhanceFlames);
document.querySelectorAll(".plot").forEach(enhancePlot);
