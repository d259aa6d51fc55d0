// One article as evidence, and the form that corrects it.

import { get, request } from "./api.js";
import { actionForm, field, sectorOptions, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { bases, dayName, kinds, regionName, sectorName, t, timings } from "./words.js";

const FIGURE = /((?:Rp\.? ?|US\$ ?)\d[\d.,]*\d?(?: ?(?:ribu|juta|miliar|triliun))?|\d[\d.,]* ?(?:%|persen|ribu|juta|miliar|triliun|ton|unit|orang))/i;
const isMoving = (kind) => kind === "up" || kind === "down";

const withFigures = (sentence) => sentence.split(FIGURE).map((part, at) => (at % 2 ? h("mark", part) : part));

function tags(article) {
  const narrowest = article.regions.filter((code) => !article.regions.some((other) => other !== code && other.startsWith(code)));
  return h(
    "ul.tags",
    h(`li.kind.${article.kind}`, kinds()[article.kind]),
    article.subsectors.map((code) => h("li", h("b", code), ` ${sectorName(code)}`)),
    article.timing && h("li", timings()[article.timing]),
    article.basis && h("li", bases()[article.basis]),
    article.period && h("li", `${t("Periode", "Period")} ${article.period}`),
    narrowest.slice(0, 4).map((code) => h("li.place", regionName(code))),
    narrowest.length > 4 && h("li.place", { title: narrowest.slice(4).map(regionName).join(", ") }, `+${narrowest.length - 4}`),
  );
}

function editor(article, save, cancel) {
  const sector = (at) => select({ name: `sector${at}`, required: at === 0 }, sectorOptions("–"), article.subsectors[at]);
  const kind = select({ name: "kind", onchange: showWhatApplies }, kinds(), article.kind);
  const sectors = [t("Sektor", "Sector"), t("Sektor kedua", "Second sector"), t("Sektor ketiga", "Third sector")].map((label, at) => field(label, sector(at)));
  const movement = [
    field(t("Realisasi/rencana", "Timing"), select({ name: "timing" }, timings(), article.timing)),
    field("Basis", select({ name: "basis" }, bases(), article.basis ?? "unspecified")),
  ];
  function showWhatApplies() {
    for (const [labels, applies] of [[sectors, kind.value !== "off_topic"], [movement, isMoving(kind.value)]]) {
      for (const label of labels) label.hidden = label.lastChild.disabled = !applies;
    }
  }
  showWhatApplies();
  const form = actionForm(
    [field(t("Arah", "Kind"), kind), sectors, movement],
    t("Simpan", "Save"),
    ({ sector0, sector1, sector2, ...rest }) => save({ ...rest, subsectors: [sector0, sector1, sector2].filter(Boolean) }),
    h("button", { type: "button", onclick: cancel }, t("Batal", "Cancel")),
  );
  form.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  return form;
}

/** It stays in its list after a correction, so that the correction can be seen and undone. */
export function articleItem(first, { confirms = false, onCorrected = () => {} } = {}) {
  const item = h("li.article");
  const drawer = h(".drawer");

  function draw(article) {
    const orSayWhy = (action) => () => action().catch((error) => fill(drawer, h("p.error", { role: "alert" }, error.message)));

    async function save(verdict) {
      const answer = await request(verdict ? "PUT" : "DELETE", "correction", { id: article.id }, verdict);
      draw(await answer.json()).focus();
      if (answer.status === 202) fill(drawer, h("p", { role: "status" }, t("Tersimpan. Hitungan segera menyusul.", "Saved. The counts will follow shortly.")));
      onCorrected();
    }

    function edit() {
      const cancel = () => draw(article).focus();
      fill(drawer, editor(article, save, cancel)).querySelector("select").focus();
    }

    async function read() {
      if (drawer.querySelector(".text")) return fill(drawer);
      const { text } = await get("article", { id: article.id });
      fill(drawer, h("p.text", { lang: "id", tabindex: 0 }, text || t("Hanya judulnya yang tersimpan.", "Only the headline is stored.")));
    }

    const { kind, subsectors, timing, basis } = article;
    const asItIs = { kind, subsectors, timing: timing ?? undefined, basis: basis ?? undefined };
    const title = article.title || `${article.evidence.slice(0, 90)}…`;
    const correct = h("button", { onclick: edit }, t("Koreksi", "Correct"));
    const sureness = article.is_corrected
      ? h("strong", t("✓ Dikoreksi", "✓ Corrected"))
      : `${t("Keyakinan", "Confidence")} ${Math.min(Math.round(article.confidence * 100), 99)}%`;
    fill(
      item,
      h("p.quiet.byline", `${dayName(article.day)} · ${article.outlet} · `, sureness, article.model.startsWith("svm+fallback") && t(" · model cadangan", " · fallback model")),
      h("h3", { lang: "id" }, article.url ? h("a", { href: article.url, target: "_blank", rel: "noopener noreferrer" }, title) : title),
      article.evidence !== article.title && h("blockquote", { lang: "id" }, withFigures(article.evidence)),
      h(
        ".foot",
        tags(article),
        h(
          ".buttons",
          h("button", { onclick: orSayWhy(read) }, t("Baca", "Read")),
          confirms && !article.is_corrected && h("button", { onclick: orSayWhy(() => save(asItIs)) }, t("Sudah benar", "It is right")),
          correct,
          article.is_corrected && h("button", { onclick: orSayWhy(() => save(null)) }, t("Urungkan", "Undo")),
        ),
      ),
      fill(drawer),
    );
    return correct;
  }

  draw(first);
  return item;
}
