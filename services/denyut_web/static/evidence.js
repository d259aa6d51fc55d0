// The three lists of articles: the evidence, price news, and the review queue.

import { changeView, get, linkTo, route } from "./api.js";
import { articleItem } from "./article.js";
import { field, quarterOptions, regionFields, sectorOptions, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { bases, count, kinds, known, regionName, t, timings } from "./words.js";

const PAGE_SIZE = 25;

function filters(view, { ofMovement }) {
  const setting = (name, more) => ({ id: name, onchange: ({ target }) => target.validity.valid && changeView({ [name]: target.value, ...more }) });
  const any = t("Semua", "Any");
  const day = (label, name) => field(label, h("input", { type: "date", min: "1995-01-01", value: view[name], ...setting(name, { quarter: null }) }));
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

function pager(view, total) {
  const offset = Number(view.offset ?? 0);
  const to = (start, label) => h("a.button", { href: linkTo(route().page, { ...view, offset: start }) }, label);
  return (
    total > PAGE_SIZE &&
    h(
      "nav.pager",
      { "aria-label": t("Halaman", "Pages") },
      offset > 0 && to(Math.max(offset - PAGE_SIZE, 0), t("← Sebelumnya", "← Previous")),
      h("span.quiet", `${count(Math.min(offset + 1, total))}–${count(Math.min(offset + PAGE_SIZE, total))} / ${count(total)}`),
      offset + PAGE_SIZE < total && to(offset + PAGE_SIZE, t("Berikutnya →", "Next →")),
    )
  );
}

async function listPage(view, wanted, { title, about, ofMovement = false }) {
  const asked = { ...view, ...wanted };
  const { total, articles } = await get("articles", { ...asked, limit: PAGE_SIZE });
  const tally = h("span", { id: "tally", role: "status" });
  const showTotal = (size) => fill(tally, `${count(size)} ${t("berita", size === 1 ? "article" : "articles")}`);
  // Only the number is live: a list that shifted would move under the reader's hand.
  const refresh = async () => showTotal((await get("articles", { ...asked, offset: null, limit: 1 })).total);
  showTotal(total);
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
        pager(view, total),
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
