// Asks the daemon for its state each second, and shows the view that the URL's fragment names.

import { figures } from "./charts.js";
import { html, show } from "./elements.js";
import { duration } from "./formats.js";
import { queryView } from "./query.js";
import { queryLists, sessionList } from "./tables.js";

const REFRESH_MILLISECONDS = 1000;
const KEPT_READINGS = 600;

const element = id => document.getElementById(id);
const state = { overview: undefined, readings: [], query: undefined, selectedNode: undefined };

const shownQueryId = () => /^#query\/(skep_[0-9a-f-]+)$/.exec(location.hash)?.[1];

// fetch() refuses a URL with a password in it, and the page's own may have one.
async function ask(path, options) {
  const response = await fetch(new URL(path, location.origin + location.pathname), options);
  if (!response.ok && response.status !== 404) throw new Error(await response.text());
  return response;
}

function masthead({ host, version, started, user, sees }) {
  const showsSessions = location.hash === "#sessions";
  const tab = (href, label, isCurrent) =>
    html("a", { href, "aria-current": isCurrent ? "page" : undefined }, label);
  const uptime = duration(Math.max(1, (state.readings.at(-1).time - started) / 1000));
  return [
    html("nav", {},
      tab("#", "Statements", !showsSessions), tab("#sessions", "Sessions", showsSessions)),
    html("span", { class: "server" }, `${host} \u00b7 ${version} \u00b7 up ${uptime}`),
    user !== undefined && html("span", { id: "viewer" }, user,
      sees === "own" && html("small", {}, " sees only their own")),
  ];
}

function view() {
  const { overview, readings, query, selectedNode } = state;
  if (shownQueryId() === undefined) {
    return [figures(overview, readings),
      location.hash === "#sessions" ? sessionList(overview) : queryLists(overview)];
  }
  if (query?.id !== shownQueryId()) return [];
  return query.isGone ? html("p", { class: "card empty" }, "The query log holds no such statement.")
    : queryView(query, selectedNode);
}

function render() {
  if (state.overview === undefined) return;
  show(element("masthead"), masthead(state.overview));
  const hadPlan = element("plan") !== null;
  show(element("view"), view());
  const root = element("plan")?.querySelector(".node");
  if (!hadPlan) root?.scrollIntoView({ inline: "center", block: "nearest" });
}

async function load() {
  const id = shownQueryId();
  const since = state.readings.at(-1)?.time ?? 0;
  const overview = await (await ask(`api/overview?since=${since}`)).json();
  const earlier = overview.started === state.overview?.started ? state.readings : [];
  const fresh = overview.readings.filter(each => each.time > (earlier.at(-1)?.time ?? 0));
  if (earlier.length + fresh.length === 0) return;
  state.readings = [...earlier, ...fresh].slice(-KEPT_READINGS);
  state.overview = overview;
  if (id === undefined) return;

  // A statement that is on show stays there when newer ones push it out of the log.
  const response = await ask(`api/query/${id}`);
  if (response.ok) state.query = await response.json();
  else if (state.query?.id !== id) state.query = { id, isGone: true };
}

function report(error) {
  const text = error instanceof TypeError ? "The server does not answer. Trying again."
    : error?.message;
  show(element("notice"), text);
}

async function refresh() {
  await load().then(report, report);
  render();
}

async function keepRefreshing() {
  if (!document.hidden) await refresh();
  setTimeout(keepRefreshing, REFRESH_MILLISECONDS);
}

function askToCancel(id) {
  const query = [state.query, ...state.overview.queries].find(each => each?.id === id);
  const dialog = element("confirmation");
  show(element("doomed"), query?.statement);
  element("keep").onclick = () => dialog.close();
  element("confirm").onclick = () => {
    dialog.close();
    ask(`api/kill/${id}`, { method: "POST", headers: { "X-Skep-Page": "1" } })
      .then(refresh, report);
  };
  dialog.showModal();
}

element("view").addEventListener("click", event => {
  const id = event.target.closest("[data-cancel]")?.dataset.cancel;
  if (id !== undefined) askToCancel(id);
});

element("view").addEventListener("focusin", event => {
  const node = event.target.closest("[data-node]");
  if (node === null) return;
  state.selectedNode = Number(node.dataset.node);
  render();
});

window.addEventListener("hashchange", () => {
  state.selectedNode = undefined;
  render();
  refresh();
});

keepRefreshing();
