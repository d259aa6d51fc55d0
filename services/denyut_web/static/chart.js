// The GDP signal over time.

import { dayName, isJudged, monthName, signed, statuses, t } from "./words.js";

const INK = "#16324f";
let library;

/** It is large, so only the overview loads it, and only once the rest of the page is drawn. */
function loadLibrary() {
  library ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "chart/plotly.min.js", onload, onerror }));
  });
  return library;
}

export async function drawChart(element, signals, onPick) {
  await loadLibrary();
  if (!element.isConnected) return;
  const x = signals.map((signal) => signal.as_of);
  const line = (name, more) => ({ x, y: signals.map((signal) => signal[name]), mode: "lines", hoverinfo: "skip", ...more });
  const firstOfMonths = x.filter((day, at) => at && day.slice(0, 7) !== x[at - 1].slice(0, 7)).map((day) => `${day.slice(0, 8)}01`);
  const isShort = x.length < 10;
  const ticks = isShort ? { tickvals: x, ticktext: x.map((day) => dayName(day, null)) } : { tickvals: firstOfMonths, ticktext: firstOfMonths.map(monthName) };
  const traces = [
    {
      // Bars, since a filled band would bridge the weeks that have no news.
      type: "bar",
      name: t("Selang 95%", "95% interval"),
      x,
      base: signals.map((signal) => signal.low ?? 0),
      y: signals.map((signal) => (signal.low == null ? null : signal.high - signal.low)),
      marker: { color: "rgba(31, 99, 176, 0.18)" },
      hoverinfo: "skip",
    },
    line("normal", { name: "Normal", line: { color: "#6b7785", width: 1.5, dash: "dot" } }),
    line("balance", {
      name: t("Saldo", "Balance"),
      mode: "lines+markers",
      line: { color: INK, width: 2.5 },
      marker: { size: 7, color: signals.map((signal) => (isJudged(signal) ? INK : "#fff")), line: { color: INK, width: 1.5 } },
      text: signals.map((signal) => `${dayName(signal.as_of)}<br>${signed(signal.balance)} · ${statuses()[signal.status]}`),
      hoverinfo: "text",
    }),
  ];
  const layout = {
    margin: { l: 48, r: 8, t: 8, b: 28 },
    font: { family: getComputedStyle(element).fontFamily, color: "#4d5966" },
    separators: t(",.", ".,"),
    bargap: 0,
    hovermode: "x",
    legend: { orientation: "h", y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false, traceorder: "reversed" },
    xaxis: { type: "date", fixedrange: true, showgrid: false, ...ticks },
    yaxis: { fixedrange: true, tickformat: "+.2f", gridcolor: "#edf0f3", zerolinecolor: "#9aa5b1" },
  };
  await Plotly.react(element, traces, layout, { displayModeBar: false, responsive: true });
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", ({ points }) => onPick(signals[points[0].pointIndex]));
}
