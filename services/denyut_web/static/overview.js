// What the signal says now, and what has changed.

import { changeView, get, linkTo } from "./api.js";
import { drawChart } from "./chart.js";
import { dayInput, field, regionFields, select } from "./controls.js";
import { card, fill, h, keepingFocus } from "./dom.js";
import { heatMap } from "./heatmap.js";
import { count, dayName, isJudged, known, regionName, sectorName, signed, span, statuses, t, timings } from "./words.js";

const CHANGES_SHOWN = 5;
const LEAST_CHANGE = 0.05;
const FEWEST_WEEKS = 4;
const DAY_MS = 86_400_000;

/** Today, unless the news stopped over a week ago, as in an archive of old files. */
export function latestDay() {
  const { today, last_day } = known.status;
  return last_day && Date.parse(today) - Date.parse(last_day) > 7 * DAY_MS ? last_day : today;
}

function filters(view) {
  const days = t("hari", "days");
  const windows = { "7d": `7 ${days}`, "30d": `30 ${days}`, "90d": `90 ${days}`, quarter: t("Triwulan berjalan", "Quarter so far") };
  const setting = (name) => ({ id: name, onchange: (event) => changeView({ [name]: event.target.value }) });
  return h(
    ".fields.filters",
    regionFields(view.region, (region) => changeView({ region })),
    field(t("Rentang", "Window"), select(setting("window"), windows, view.window ?? "30d")),
    field(t("Realisasi/rencana", "Timing"), select(setting("timing"), { "": t("Keduanya", "Both"), ...timings() }, view.timing)),
    field(t("Sampai", "Up to"), dayInput({ id: "as_of", value: view.as_of ?? latestDay(), max: known.status.today }, (as_of) => changeView({ as_of }))),
  );
}

function headline(gdp, evidenceOf) {
  const figure = (label, ...value) => h("div", h("dt", label), h("dd", value));
  const votes = (kind) => [
    h("a", { id: `total-${kind}`, href: evidenceOf(gdp, kind) }, count(gdp[kind])),
    h("small.below", `${count(gdp[`forward_${kind}`])} ${t("rencana", "plans")}`),
  ];
  return [
    h("p.reading", h("a", { id: "balance", href: evidenceOf(gdp) }, signed(gdp.balance)), h(`span.status.${gdp.status}`, statuses()[gdp.status])),
    gdp.balance != null &&
      h(
        "dl.figures",
        figure(t("Selang 95%", "95% interval"), `${signed(gdp.low)} … ${signed(gdp.high)}`),
        figure("Normal", signed(gdp.normal)),
        figure(t("Naik", "Up"), votes("up")),
        figure(t("Turun", "Down"), votes("down")),
      ),
  ];
}

function changes(history, evidenceOf) {
  const [before, now] = history.slice(-2);
  const moved = now
    .map((signal, row) => ({ signal, earlier: before[row], step: signal.balance - before[row].balance }))
    .filter(({ signal, earlier }) => isJudged(signal) && isJudged(earlier) && signal.sector !== "GDP")
    .map((one) => ({ ...one, hasTurned: one.signal.status !== one.earlier.status }))
    .filter(({ step, hasTurned }) => hasTurned || Math.abs(step) >= LEAST_CHANGE)
    .sort((one, other) => other.hasTurned - one.hasTurned || Math.abs(other.step) - Math.abs(one.step));
  if (!moved.length) return h("p.quiet", t("Tidak ada perubahan pada sektor yang cukup beritanya.", "No change in any sector that has enough news."));
  const line = ({ signal, earlier, step, hasTurned }) =>
    h(
      "li",
      h(
        "span",
        h("a", { id: `change-${signal.sector}`, href: evidenceOf(signal) }, sectorName(signal.sector)),
        hasTurned && h("small.below", `${t("kini", "now")} ${statuses()[signal.status].replace(/^[▲▼] /, "").toLowerCase()}`),
      ),
      h(`span.step.${step < 0 ? "down" : step > 0 ? "up" : "level"}`, `${step < 0 ? "▼" : step > 0 ? "▲" : ""} ${signed(earlier.balance)} → ${signed(signal.balance)}`),
    );
  return h("ul.rows", moved.slice(0, CHANGES_SHOWN).map(line));
}

function alertList(alerts) {
  if (!alerts.length) return h("p.quiet", t("Tidak ada.", "None."));
  const line = ({ sector, raised_on, signal }) =>
    h(
      "li",
      h(
        "span",
        h("a", { id: `alert-${sector}`, href: linkTo("evidence", { sector, from: signal.first_day, to: signal.as_of }) }, sectorName(sector)),
        h("small.below", `${t("sejak", "since")} ${dayName(raised_on)}`),
      ),
      h("span.step.down", `▼ ${signed(signal.balance)}`, h("small.below", `normal ${signed(signal.normal)}`)),
    );
  return h("ul.rows", alerts.map(line));
}

function sourceHealth(sources) {
  const failing = sources.filter(({ state }) => state === "failing");
  const working = sources.filter(({ state }) => state === "working").length;
  return [
    h("p", h("a", { id: "health", href: linkTo("sources") }, t(`${working} dari ${sources.length} berjalan`, `${working} of ${sources.length} working`))),
    failing.length > 0 && h("p.error", `${t("Gagal", "Failing")}: ${failing.map(({ name }) => name).join(", ")}`),
    !working && !failing.length && h("p.quiet", t("Jalankan denyut run untuk mengikuti berita.", "Start denyut run to follow the news.")),
    !known.status.is_sample &&
      !sources.some(({ is_added }) => is_added) &&
      h("p", h("a", { id: "set-up", href: linkTo("start") }, t("Tambahkan berita provinsi Anda", "Add your province's news"))),
  ];
}

export async function overviewPage(view) {
  const { region, timing } = view;
  localStorage.welcomed = true;
  const evidenceOf = (signal, kind) => linkTo("evidence", { sector: signal.sector, kind, region, timing, from: signal.first_day, to: signal.as_of });
  const [period, top, moved, alerts, sources, heat] = [h("p.quiet"), h("div"), h("div"), h("div"), h("div"), h("div")];
  const chart = h(".chart", { role: "img", "aria-label": t("Sinyal PDB per minggu; baris terakhir tabel memuat angkanya", "The GDP signal by week; the table's last row has its figures") });

  async function refresh() {
    const as_of = view.as_of ?? latestDay();
    const weeks = await get("history", { as_of, region, timing, window: view.window });
    // A new archive would otherwise be squeezed against the edge by the weeks before it began.
    const began = weeks.findIndex(([signal]) => signal.days_collected);
    const history = weeks.slice(Math.max(Math.min(began, weeks.length - FEWEST_WEEKS), 0));
    const gdp = history.map((signals) => signals.at(-1));
    const isOld = !view.as_of && as_of !== known.status.today;
    keepingFocus(() => {
      fill(period, `${regionName(region)} · ${span(gdp.at(-1))}`, isOld && h("strong", t(" · belum ada berita yang lebih baru", " · there is no newer news")));
      fill(top, headline(gdp.at(-1), evidenceOf));
      fill(heat, heatMap(history, evidenceOf));
      fill(moved, changes(history, evidenceOf));
    });
    // On Kafka these two come from Redis, and the rest is worth showing without them.
    for (const [element, path, draw] of [[alerts, "alerts", alertList], [sources, "sources", sourceHealth]]) {
      get(path)
        .then(draw, (error) => h("p.error", error.message))
        .then((drawn) => keepingFocus(() => fill(element, drawn)));
    }
    setTimeout(() => drawChart(chart, gdp, (signal) => (location.hash = evidenceOf(signal))));
  }

  await refresh();
  const meaning = t(
    "Saldo = (naik − turun) / (naik + turun). Berita umumnya baik, jadi tiap sektor dibandingkan dengan normalnya sendiri: warna menunjukkan jaraknya, dan ▲ atau ▼ berarti bukan kebetulan. Ini bukan angka resmi.",
    "Balance = (up − down) / (up + down). News is mostly good, so each sector is compared with its own normal: colour shows how far from it, and ▲ or ▼ that this is beyond chance. These are not official figures.",
  );
  const side = h(
    ".stack",
    card(t("Perubahan sejak pekan lalu", "Changes since last week"), moved),
    card(t("Peringatan nasional", "National alerts"), alerts),
    card(t("Sumber", "Sources"), sources),
  );
  const content = [
    h(".heading", h("div", h("h1", t("Ringkasan", "Overview")), period), filters(view)),
    h(".columns", h("section.card.grows", h("h2", t("Sinyal PDB", "GDP signal")), top, chart), side),
    card(t("Sektor dari pekan ke pekan", "Sectors, week by week"), heat, h("p.quiet.note", meaning)),
  ];
  return { content, refresh };
}
