// One statement: its text, its figures and its plan.

import { html } from "./elements.js";
import { bytes, count, duration, moment } from "./formats.js";
import { planCard } from "./plan.js";
import { cancelButton, isAtWork, progressBar, stateBadge } from "./tables.js";

function facts(query) {
  const rows = [
    ["User", query.user],
    ["From", query.address],
    ["Started", moment(query.started)],
    ["Time", duration(query.seconds)],
    ["Queued", query.queuedSeconds > 0 && duration(query.queuedSeconds)],
    ["Rows", count(query.rows)],
    ["Memory", isAtWork(query) && bytes(query.memory)],
    ["Peak memory", bytes(query.peakMemory)],
    ["Progress", isAtWork(query) && progressBar(query)],
    ["Ran on", query.ranOn && `${query.ranOn}: ${query.ranOnReason}`],
    ["Session", html("small", {}, query.session)],
  ];
  return html("dl", {}, rows.filter(([, value]) => value)
    .map(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]));
}

export function queryView(query, selectedNode) {
  return [
    html("div", { class: "query-head" },
      stateBadge(query), html("h1", {}, query.id), isAtWork(query) && cancelButton(query)),
    query.errorClass !== undefined && html("div", { class: "failure", "data-key": "failure" },
      html("strong", {}, query.errorClass), query.error),
    html("div", { class: "query", "data-key": query.id },
      html("div", { class: "side" },
        html("section", { class: "card" },
          html("div", { class: "card-head" }, html("h2", {}, "Statement")),
          html("pre", { id: "statement" }, query.statement.trim())),
        html("section", { class: "card" }, facts(query))),
      planCard(query, selectedNode)),
  ];
}
