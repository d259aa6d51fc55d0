// Every sector, week by week, as a table whose cells open the evidence.

import { h } from "./dom.js";
import { count, dayName, isJudged, monthName, sectorName, signed, span, statuses, t } from "./words.js";

// A distance from normal this large gets the full colour.
const FULL_COLOUR = 0.6;
const MARKS = { above_normal: "▲", below_normal: "▼", no_news: "·" };
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function paint(element, status, distance) {
  element.classList.add("cell", status);
  element.append(MARKS[status] ?? "");
  if (distance != null) {
    const strength = Math.min(Math.abs(distance) / FULL_COLOUR, 1);
    element.style.background = `color-mix(in oklab, var(--${distance < 0 ? "down" : "up"}) ${Math.round(strength * 100)}%, var(--level))`;
    element.style.color = strength > 0.65 ? "#fff" : "";
  }
  return element;
}

/** The table is one stop for the Tab key, and the arrows move within it. */
function moveFocus(event) {
  const [, row, column] = event.target.id.split("-").map(Number);
  const step = event.target.classList.contains("cell") && STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  document.getElementById(`cell-${row + step[0]}-${column + step[1]}`)?.focus();
}

export function heatMap(history, evidenceOf) {
  const weeks = history.map(([signal]) => signal.as_of);
  const age = (column) => (column < weeks.length - 6 ? ".old" : "");

  function cell(signal, row, column) {
    const label = `${sectorName(signal.sector)}, ${span(signal)}: ${statuses()[signal.status]} (▲ ${signal.up}, ▼ ${signal.down})`;
    const tabindex = row === 0 && column === weeks.length - 1 ? 0 : -1;
    const link = h("a", { id: `cell-${row}-${column}`, href: evidenceOf(signal), title: label, "aria-label": label, tabindex });
    return h(`td.week${age(column)}`, paint(link, signal.status, isJudged(signal) ? signal.balance - signal.normal : null));
  }

  function line(now, row) {
    const votes = (kind) =>
      h("td.number", now.status === "not_collected" ? "–" : h("a", { id: `${kind}-${now.sector}`, href: evidenceOf(now, kind) }, count(now[kind])));
    return h(
      "tr",
      h("th", { scope: "row" }, h("a", { id: `sector-${now.sector}`, href: evidenceOf(now) }, h("span.code", now.sector), sectorName(now.sector))),
      history.map((signals, column) => cell(signals[row], row, column)),
      votes("up"),
      votes("down"),
      h("td.number.wide", signed(now.balance)),
      h("td.wide", h(`span.status.${now.status}`, statuses()[now.status])),
    );
  }

  const heading = (day) => {
    const name = day.slice(8) <= 7 && monthName(day);
    return weeks.length < 10 ? [h("span.old", dayName(day, null)), h("span.brief", name)] : name;
  };
  const month = (day, column) =>
    h(`th.week${age(column)}`, { scope: "col", "aria-label": day }, heading(day));
  const table = h(
    "table.heat",
    { onkeydown: moveFocus },
    h(
      "thead",
      h(
        "tr",
        h("th.name", { scope: "col" }, t("Sektor", "Sector")),
        weeks.map(month),
        h("th.number", { scope: "col" }, t("Naik", "Up")),
        h("th.number", { scope: "col" }, t("Turun", "Down")),
        h("th.number.wide", { scope: "col" }, t("Saldo", "Balance")),
        h("th.state.wide", { scope: "col" }, "Status"),
      ),
    ),
    h("tbody", history.at(-1).map(line)),
  );
  const samples = { above_normal: 0.6, normal: 0, below_normal: -0.6, too_little_news: null, no_news: null, not_collected: null };
  const key = ([status, distance]) => h("li", paint(h("span"), status, distance), statuses()[status].replace(/^[▲▼] /, ""));
  return [table, h("ul.legend", Object.entries(samples).map(key))];
}
