// Draws a plan as a tree with its result on top. A link's width shows the rows that pass through
// it, and a node's bar its share of the time.

import { html, svg } from "./elements.js";
import { briefCount, count, duration, plural } from "./formats.js";

const NODE = { width: 204, height: 68 };
const STEP = { x: 222, y: 94 };
const MARGIN = 20;
const PADDING = 11;
const BAR_WIDTH = 64;
const SUMMARY_LENGTH = 30;
const HOT_SHARE = 0.2;

// The nodes come in the order of a walk from the root. Each leaf gets a column of its own, and each
// parent stands over the middle of its inputs.
function layOut(plan) {
  const nodes = plan.map((node, index) => ({ ...node, index, inputs: [] }));
  const ancestors = [];
  for (const node of nodes) {
    ancestors[node.depth] = node;
    node.parent = ancestors[node.depth - 1];
    node.parent?.inputs.push(node);
    node.y = MARGIN + node.depth * STEP.y;
  }
  nodes.filter(node => node.inputs.length === 0)
    .forEach((leaf, column) => { leaf.x = MARGIN + column * STEP.x; });
  for (const node of [...nodes].reverse()) {
    node.x ??= (node.inputs[0].x + node.inputs.at(-1).x) / 2;
    // One that only picks columns does no work of its own, and so counts nothing.
    if (node.name === "Project") node.rows ??= node.inputs[0]?.rows;
  }
  return nodes;
}

// Without what only matters beside the rest of EXPLAIN.
function details(node) {
  return (node.details ?? "").replace(/ estimate=\d+\s*$/, "").replace(/(?<=[\w)])#\d+/g, "")
    .replace(/^ spark_catalog\./, "").trim();
}

function summary(node) {
  const text = details(node).replace(/ ?columns=\[.*/s, "").replace(/ build=\w+/, "")
    .replace(/\[\(?|\)?\]/g, "");
  return text.length > SUMMARY_LENGTH ? `${text.slice(0, SUMMARY_LENGTH - 1)}\u2026` : text;
}

function link(node) {
  const [fromX, toX] = [node.x + NODE.width / 2, node.parent.x + NODE.width / 2];
  const [fromY, toY] = [node.y, node.parent.y + NODE.height];
  const middle = (fromY + toY) / 2;
  return svg("path", { class: "link", "stroke-width": 1 + Math.log10(1 + (node.rows ?? 0)),
    d: `M${fromX},${fromY}C${fromX},${middle} ${toX},${middle} ${toX},${toY}` });
}

function box(node, totalSeconds, isSelected) {
  const share = totalSeconds > 0 ? (node.seconds ?? 0) / totalSeconds : 0;
  const [left, right] = [PADDING, NODE.width - PADDING];
  const bar = { x: right - BAR_WIDTH, y: 52, height: 5, rx: 2.5 };
  const kinds = ["node", share >= HOT_SHARE && "hot", isSelected && "selected"];
  return svg("g", { class: kinds.filter(Boolean).join(" "),
    transform: `translate(${node.x},${node.y})`, "data-node": node.index, tabindex: 0 },
  svg("title", {}, `${node.name} ${details(node)}`),
  svg("rect", { class: "box", ...NODE, rx: 8 }),
  svg("text", { class: "name", x: left, y: 21 }, node.name),
  svg("text", { class: "time", x: right, y: 21 },
    node.seconds === undefined ? "" : duration(node.seconds)),
  svg("text", { class: "summary", x: left, y: 39 }, summary(node)),
  svg("text", { class: "rows", x: left, y: 58 },
    node.rows === undefined ? "" : plural(node.rows, "row")),
  node.seconds !== undefined && [
    svg("rect", { class: "track", ...bar, width: BAR_WIDTH }),
    svg("rect", { class: "share", ...bar, width: BAR_WIDTH * share }),
  ]);
}

function selection(node) {
  const figures = [
    node.rows !== undefined && `${count(node.rows)} rows`,
    node.estimate !== undefined && `${briefCount(node.estimate)} estimated`,
    node.seconds !== undefined && duration(node.seconds),
  ];
  return html("div", { class: "selection" }, html("strong", {}, node.name),
    html("span", {}, figures.filter(Boolean).join(" \u00b7 ")), html("code", {}, details(node)));
}

function drawing(plan, selected) {
  const nodes = layOut(plan);
  const totalSeconds = nodes.reduce((sum, node) => sum + (node.seconds ?? 0), 0);
  const width = Math.max(...nodes.map(node => node.x)) + NODE.width + MARGIN;
  const height = Math.max(...nodes.map(node => node.y)) + NODE.height + MARGIN;
  return html("div", { class: "canvas" }, svg("svg", { id: "plan", width, height },
    nodes.slice(1).map(link), nodes.map(node => box(node, totalSeconds, node.index === selected))));
}

export function planCard({ plan, nodeCount, state }, selected) {
  const head = note => html("div", { class: "card-head" }, html("h2", {}, "Plan"),
    html("span", {}, note));
  if (plan === undefined) {
    const reason = state === "queued" ? "It is planned when its turn comes." : "No plan has run.";
    return html("section", { class: "card plan" }, head(""), html("p", { class: "empty" }, reason));
  }
  return html("section", { class: "card plan" },
    head(nodeCount > plan.length
      ? `The first ${count(plan.length)} of ${count(nodeCount)} operators`
      : "Each operator's own time, summed over threads. Select one for its details."),
    drawing(plan, selected), selected in plan && selection(plan[selected]));
}
