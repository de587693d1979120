// The lists of statements and of sessions.

import { html } from "./elements.js";
import { bytes, count, duration, moment } from "./formats.js";

export const isAtWork = query => ["queued", "running", "paused"].includes(query.state);

export function stateBadge(query) {
  return html("span", { class: `badge ${query.state}`, title: query.errorClass },
    query.state.replace("_", " "));
}

export function cancelButton(query) {
  return html("button", { class: "danger", "data-cancel": query.id }, "Cancel");
}

export function progressBar(query) {
  return html("span", { class: "progress" },
    html("progress", { value: query.progress, "aria-label": "Progress" }),
    `${Math.floor(100 * query.progress)}%`);
}

// A column is its heading, its class, and a function from an item to the cell's content.
function table(columns, items, whenEmpty) {
  if (items.length === 0) return html("p", { class: "empty" }, whenEmpty);
  const row = item => html("tr", { "data-key": item.id },
    columns.map(([, kind, cell]) => html("td", { class: kind }, cell(item))));
  return html("div", { class: "scroller" }, html("table", {},
    html("thead", {},
      html("tr", {}, columns.map(([heading, kind]) => html("th", { class: kind }, heading)))),
    html("tbody", {}, items.map(row))));
}

const queryColumns = [
  ["State", "state", stateBadge],
  ["Statement", "statement", query => html("a", { href: `#query/${query.id}` },
    query.statement.trim() || "(empty)")],
  ["User", "user", query => html("span", { title: query.user }, query.user)],
  ["Started", "number", query => moment(query.started)],
  ["Time", "number", query => duration(query.seconds)],
];

const atWorkColumns = [
  ...queryColumns,
  ["Memory", "number", query => bytes(query.memory)],
  ["Progress", "wide number", progressBar],
  ["", "action", cancelButton],
];

const endedColumns = [
  ...queryColumns,
  ["Peak memory", "number", query => bytes(query.peakMemory)],
  ["Result", "outcome", query => query.errorClass
    ? html("span", { class: "error-class", title: query.errorClass }, query.errorClass)
    : `${count(query.rows)} ${query.rows === 1 ? "row" : "rows"}`],
];

function userOf(session) {
  const isProxied = session.signedInAs && session.signedInAs !== session.user;
  return [session.user, isProxied && html("small", {}, ` through ${session.signedInAs}`)];
}

const sessionColumns = [
  ["User", "", userOf],
  ["Session", "identifier", session => session.id],
  ["Address", "", session => session.address ?? ""],
  ["Database", "", session => session.database],
  ["Opened", "number", session => moment(session.opened)],
  ["Idle", "number", session => session.idleSeconds < 1 ? "active" : duration(session.idleSeconds)],
  ["Statements", "number", session => count(session.statements)],
];

function card(id, title, note, content) {
  return html("section", { id, class: "card" },
    html("div", { class: "card-head" }, html("h2", {}, title), html("span", {}, note)), content);
}

function remainder(shown, total, source) {
  return total > shown ? `${count(total - shown)} more are in ${source}` : "";
}

export function queryLists({ queries, queryCount }) {
  const ended = queries.filter(query => !isAtWork(query));
  return [
    card("at-work", "At work", "", table(atWorkColumns, queries.filter(isAtWork),
      "No statement is running.")),
    card("ended", "Recent", remainder(queries.length, queryCount, "system.queries"),
      table(endedColumns, ended, "Statements appear here when they end.")),
  ];
}

export function sessionList({ sessions, sessionCount }) {
  return card("sessions", "Open sessions",
    remainder(sessions.length, sessionCount, "system.sessions"),
    table(sessionColumns, sessions, "Nobody is connected."));
}
