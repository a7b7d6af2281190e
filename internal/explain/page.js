"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const showOnly = (items, index) => items.forEach((item, i) => { item.hidden = i !== index; });

// tabs makes each button of nav show one of the panels.
function tabs(nav, panels, changed) {
	const buttons = all(nav, "button");
	buttons.forEach((button, index) => button.addEventListener("click", () => {
		buttons.forEach(other => other.setAttribute("aria-pressed", other === button));
		showOnly(panels, index);
		changed?.();
	}));
}

function link(kernel) {
	const byLine = new Map();
	for (const row of all(kernel, "[data-line]")) {
		if (!byLine.has(row.dataset.line)) byLine.set(row.dataset.line, []);
		byLine.get(row.dataset.line).push(row);
	}
	const lit = {};
	function light(style, line) {
		if (lit[style] === line) return;
		byLine.get(lit[style])?.forEach(row => row.classList.remove(style));
		byLine.get(line)?.forEach(row => row.classList.add(style));
		lit[style] = line;
	}
	// reveal scrolls each pane to the pinned line. A line's code is scattered, so it picks the
	// stretch that has the most of it, which is nearly always in the main loop.
	function reveal(except) {
		for (const pane of all(kernel, ".scroll")) {
			if (pane === except || !pane.offsetParent) continue;
			const tops = all(pane, ".pinned:not(.card)").map(row => row.offsetTop);
			const near = top => tops.filter(other => top <= other && other < top + pane.clientHeight * 0.7).length;
			const best = tops.reduce((x, y) => near(y) > near(x) ? y : x, tops[0]);
			if (tops.length > 0) pane.scrollTop = best - pane.clientHeight * 0.2;
		}
	}
	const lineOf = event => event.target.closest("[data-line]")?.dataset.line;
	function pin(event) {
		const line = lineOf(event);
		if (!line) return;
		light("pinned", line === lit.pinned ? undefined : line);
		reveal(event.target.closest(".card") ? null : event.target.closest(".scroll"));
	}
	kernel.addEventListener("mouseover", event => light("hovered", lineOf(event)));
	kernel.addEventListener("mouseleave", () => light("hovered", undefined));
	kernel.addEventListener("click", pin);
	kernel.addEventListener("keydown", event => { if (event.key === "Enter") pin(event); });

	const source = kernel.querySelector(".source .scroll");
	for (const routine of all(kernel, ".ir div.routine")) {
		tabs(routine.querySelector("nav"), all(routine, ".code"), () => reveal(source));
	}
	kernel.querySelector("select").addEventListener("change", event => {
		for (const pane of all(kernel, ".ir, .assembly")) showOnly(all(pane, "div.routine"), event.target.selectedIndex);
		reveal(source);
	});
}

const kernels = all(document, "main");
kernels.forEach(link);
tabs(document.querySelector("header nav"), kernels);
