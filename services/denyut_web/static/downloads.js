// The workbook, the signal's history and the corrections.

import { changeView, download, get, linkTo } from "./api.js";
import { actionForm, field, quarterOptions, regionFields, select, workingQuarter } from "./controls.js";
import { card, h } from "./dom.js";
import { latestDay } from "./overview.js";
import { count, t } from "./words.js";

export async function downloadsPage(view) {
  const quarter = view.quarter ?? workingQuarter(latestDay());
  const { region } = view;
  const [moving, corrected] = await Promise.all([
    get("articles", { quarter, region, kind: ["up", "down"], limit: 1 }),
    get("articles", { corrected: true, limit: 1 }),
  ]);
  const button = (label, path, parameters) => actionForm(null, label, () => download(path, parameters));
  const total = ({ total }, shown) => h("a", { href: linkTo("evidence", shown) }, `${count(total)} ${t("berita", total === 1 ? "article" : "articles")}`);
  const content = h(
    ".narrow",
    h(".heading", h("h1", t("Unduh", "Download"))),
    card(
      t("Lembar fenomena", "The analyst's workbook"),
      h("p", t("Ringkasan per sektor dan subsektor dalam urutan BPS, beritanya, dan berita harga. Laporan bulan Juli tentang triwulan II masuk ke triwulan II.", "A summary by sector and sub-sector in BPS's order, the news behind it, and price news, in Indonesian. July's reports on the second quarter land in the second quarter.")),
      h(
        ".fields",
        field(t("Triwulan", "Quarter"), select({ id: "quarter", onchange: (event) => changeView({ quarter: event.target.value }) }, quarterOptions(), quarter)),
        regionFields(region, (chosen) => changeView({ region: chosen })),
      ),
      h("p", total(moving, { quarter, region }), t(" naik atau turun", " up or down")),
      button(t("Unduh Excel", "Download Excel"), "workbook.xlsx", { quarter, region }),
    ),
    card(
      t("Riwayat sinyal", "The signal's history"),
      h("p", t("Sinyal 30 hari tiap sektor untuk setiap hari dalam setahun terakhir, di wilayah yang dipilih di atas.", "Each sector's 30-day signal for every day of the last year, in the region chosen above.")),
      button(t("Unduh riwayat (CSV)", "Download history (CSV)"), "history.csv", { region, as_of: latestDay() }),
    ),
    card(
      t("Koreksi Anda", "Your corrections"),
      h("p", total(corrected, { kind: "corrected" }), t(", siap dipakai sebagai data latih.", ", ready to use as training data.")),
      button(t("Unduh koreksi (CSV)", "Download corrections (CSV)"), "corrections.csv"),
    ),
  );
  return { content };
}
