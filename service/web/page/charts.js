// The daemon's figures: a tile for each as it is now, and charts of the last minutes.

import { html, svg } from "./elements.js";
import { briefCount, bytes, count } from "./formats.js";

const WIDTH = 600;
const HEIGHT = 100;
const GRID = [0, HEIGHT / 2, HEIGHT].map(y => `M0,${y}H${WIDTH}`).join("");
const RATE_READINGS = 3;

// How fast a total grew, over a few seconds up to each reading.
function rates(readings, key) {
  return readings.map((reading, index) => {
    const earlier = readings[Math.max(0, index - RATE_READINGS)];
    const seconds = (reading.time - earlier.time) / 1000;
    return seconds > 0 ? Math.max(0, reading[key] - earlier[key]) / seconds : 0;
  });
}

function roundUp(value, base) {
  const power = base ** Math.floor(Math.log(value) / Math.log(base));
  return [1, 2, 4, 6, 10].map(step => step * power).find(top => top >= value);
}

function area(readings, minutes, top, { values, colour }) {
  const now = readings.at(-1).time;
  const points = readings.map((reading, index) => [
    (WIDTH * (1 - (now - reading.time) / (minutes * 60000))).toFixed(1),
    (HEIGHT * (1 - values[index] / top)).toFixed(1),
  ]);
  const line = `M${points.join("L")}`;
  return svg("g", { class: colour },
    svg("path", { class: "area", d: `${line}V${HEIGHT}H${points[0][0]}Z` }),
    svg("path", { class: "line", d: line }));
}

// Each series is drawn over those before it.
function chart(readings, { title, headline, series, format, base = 10, least = 1 }) {
  const minutes = Math.max(1, (readings.at(-1).time - readings[0].time) / 60000);
  const top = roundUp(Math.max(least, ...series.flatMap(each => each.values)), base);
  const ticks = [top, top / 2, 0].map(tick => html("span", {}, format(tick)));
  const legend = series.filter(each => each.label).reverse()
    .map(each => html("span", { class: `key ${each.colour}` }, each.label));
  return html("section", { class: "card chart" },
    html("div", { class: "chart-head" }, html("h2", {}, title), html("strong", {}, headline)),
    html("div", { class: "plot" },
      html("div", { class: "scale" }, ticks),
      svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img",
        "aria-label": `${title}: ${headline}` },
      svg("path", { class: "grid", d: GRID }),
      series.map(each => area(readings, minutes, top, each)))),
    html("div", { class: "axis" },
      [`${Math.round(minutes)} min ago`, legend, "now"].map(part => html("span", {}, part))));
}

function rateChart(readings, title, key, colour, unit) {
  const values = rates(readings, key);
  const headline = `${briefCount(Number(values.at(-1).toFixed(1)))} ${unit}`;
  return chart(readings, { title, headline, series: [{ values, colour }], format: briefCount });
}

function memoryChart(readings) {
  const now = readings.at(-1);
  const series = [
    { values: readings.map(each => each.memory + each.cache), colour: "blue", label: "cache" },
    { values: readings.map(each => each.memory), colour: "amber", label: "queries" },
  ];
  return chart(readings, { title: "Memory", headline: bytes(now.memory + now.cache), series,
    format: bytes, base: 2, least: 1 << 20 });
}

function tile(label, value, note, kind = "") {
  return html("div", { class: `tile ${kind}` },
    html("h2", {}, label), html("strong", {}, value), html("span", {}, note));
}

export function figures(overview, readings) {
  const now = readings.at(-1);
  const share = Math.round(100 * (now.memory + now.cache) / overview.memoryLimit);
  return [
    html("section", { class: "card tiles" },
      tile("Running", count(now.running), "statements"),
      tile("Queued", count(now.queued), "for memory", now.queued > 0 ? "warning" : ""),
      tile("Ended", count(now.ended), `${count(now.failed)} failed`),
      tile("Sessions", count(now.sessions), "open"),
      tile("Memory", `${share}%`, `of ${bytes(overview.memoryLimit)}`),
      tile("Spilled", bytes(now.spill), "on disk")),
    html("div", { class: "charts" },
      memoryChart(readings),
      rateChart(readings, "Statements", "ended", "green", "/ s"),
      rateChart(readings, "Rows out", "rows", "violet", "/ s"),
      rateChart(readings, "Processor", "processorSeconds", "blue", "cores")),
  ];
}
