// The three lists of articles: the evidence, price news, and the review queue.

import { changeView, get, linkTo, route } from "./api.js";
import { articleItem } from "./article.js";
import { dayInput, field, quarterOptions, regionFields, sectorOptions, select } from "./controls.js";
import { fill, h, keepingFocus } from "./dom.js";
import { bases, count, kinds, known, regionName, t, timings } from "./words.js";

const PAGE_SIZE = 25;

function filters(view, { ofMovement }) {
  const setting = (name, more) => ({ id: name, onchange: ({ target }) => target.validity.valid && changeView({ [name]: target.value, ...more }) });
  const any = t("Semua", "Any");
  const day = (label, name) => field(label, dayInput({ id: name, value: view[name] }, (value) => changeView({ [name]: value, quarter: null })));
  const kindChoices = { "": t("Naik dan turun", "Up and down"), ...kinds(), any: t("Semua jenis", "Every kind"), corrected: t("Yang dikoreksi", "Corrected") };
  const fields = h(
    ".fields",
    field(t("Cari", "Search"), h("input", { type: "search", maxlength: 200, value: view.search, ...setting("search") })),
    field(t("Sektor", "Sector"), select(setting("sector"), sectorOptions(any, { withTotal: true }), view.sector)),
    regionFields(view.region, (region) => changeView({ region })),
    field(t("Tentang triwulan", "About the quarter"), select(setting("quarter", { from: null, to: null }), [["", any], ...quarterOptions()], view.quarter)),
    day(t("Terbit dari", "Published from"), "from"),
    day(t("Sampai", "Up to"), "to"),
    ofMovement && [
      field(t("Arah", "Kind"), select(setting("kind"), kindChoices, view.kind)),
      field(t("Realisasi/rencana", "Timing"), select(setting("timing"), { "": any, ...timings() }, view.timing)),
      field("Basis", select(setting("basis"), { "": any, ...bases() }, view.basis)),
    ],
  );
  // On a phone the filters would push the articles off the screen, so there they start folded.
  const open = document.querySelector("details.card")?.open ?? matchMedia("(min-width: 800px)").matches;
  return h("details.card", { open }, h("summary", t("Saring", "Filter")), fields);
}

/** `next` is where the first unseen article now stands, which a correction or new news can move. */
function pager(view, total, next) {
  const offset = Number(view.offset ?? 0);
  const turn = Number(view.turn ?? 0) + 1; // The next page can have this page's offset.
  const to = (id, start, label) => h("a.button", { id, href: linkTo(route().page, { ...view, offset: start, turn }) }, label);
  return (
    (offset > 0 || next < total) &&
    h(
      "nav.pager",
      { "aria-label": t("Halaman", "Pages") },
      offset > 0 && to("previous", Math.max(offset - PAGE_SIZE, 0), t("← Sebelumnya", "← Previous")),
      h("span.quiet", t(`${count(Math.max(total - next, 0))} lagi`, `${count(Math.max(total - next, 0))} more`)),
      next < total && to("next", next, t("Berikutnya →", "Next →")),
    )
  );
}

async function listPage(view, wanted, { title, about, ofMovement = false }) {
  const read = () => get("articles", { ...view, ...wanted, turn: null, limit: PAGE_SIZE });
  const first = await read();
  const { articles } = first;
  const [tally, pages] = [h("span", { id: "tally", role: "status" }), h("div")];
  // Only the numbers are live: a list that shifted would move under the reader's hand.
  function showPlace(now) {
    const seen = now.articles.findLastIndex(({ id }) => articles.some((one) => one.id === id)) + 1;
    fill(tally, `${count(now.total)} ${t("berita", now.total === 1 ? "article" : "articles")}`);
    keepingFocus(() => fill(pages, pager(view, now.total, Number(view.offset ?? 0) + seen)));
  }
  const refresh = () => read().then(showPlace);
  showPlace(first);
  const sector = known.sectors[view.sector]?.[t("official", "english")];
  const nothing = h("p.card.quiet", t("Tidak ada berita yang cocok. Coba longgarkan saringannya.", "No article matches. Try a wider filter."));
  const content = [
    h(".heading", h("div", h("h1", sector ? `${title}: ${sector}` : title), h("p.quiet", `${regionName(view.region)} · `, tally, about && ` · ${about}`))),
    h(
      ".browse",
      filters(view, { ofMovement }),
      h(
        "div",
        articles.length ? h("ol.card.articles", articles.map((one) => articleItem(one, { confirms: wanted.doubtful, onCorrected: refresh }))) : nothing,
        pages,
      ),
    ),
  ];
  return { content, refresh };
}

export function evidencePage(view) {
  const special = { any: { kind: null }, corrected: { kind: null, corrected: true } };
  const wanted = special[view.kind] ?? { kind: view.kind ?? ["up", "down"] };
  return listPage(view, wanted, { title: t("Bukti", "Evidence"), ofMovement: true });
}

export function pricesPage(view) {
  const about = t("untuk deflator; tidak masuk sinyal", "for deflators; not in the signal");
  return listPage(view, { kind: "price" }, { title: t("Berita harga", "Price news"), about });
}

export function reviewPage(view) {
  const about = t("yang paling meragukan lebih dulu", "the least certain first");
  return listPage(view, { doubtful: true }, { title: t("Tinjau", "Review"), about });
}
