// The first-run page.

import { linkTo, request } from "./api.js";
import { actionForm, field, provinceOptions, quarterOptions, select, workingQuarter } from "./controls.js";
import { card, h } from "./dom.js";
import { jobList, uploadForm } from "./jobs.js";
import { known, t } from "./words.js";

export async function startPage(view) {
  const [[backfills, refreshBackfills], [uploads, refreshUploads]] = [jobList("backfill"), jobList("upload")];
  const refresh = () => Promise.all([refreshBackfills(), refreshUploads()]);
  const provinces = [["", t("Pilih…", "Choose…")], ...provinceOptions()];
  const form = actionForm(
    [
      field(t("Provinsi", "Province"), select({ name: "province", required: true }, provinces, view.region?.slice(0, 2))),
      field(t("Triwulan", "Quarter"), select({ name: "quarter" }, quarterOptions(), workingQuarter(known.status.today))),
    ],
    t("Mulai kumpulkan berita", "Start collecting"),
    async (wanted) => {
      await request("POST", "set-up", {}, wanted);
      localStorage.region = wanted.province;
      await refresh();
      return h("a", { href: linkTo("overview", { region: wanted.province }) }, t("Lihat ringkasan selagi berita masuk", "See the overview while the news comes in"));
    },
  );
  await refresh();
  const content = h(
    ".narrow",
    h(".heading", h("div", h("h1", t("Selamat datang di Denyut", "Welcome to Denyut")), h("p.quiet", t("Berita yang menjelaskan naik turunnya 17 sektor, untuk wilayah Anda.", "The news that explains why each of the 17 sectors rises or falls, for your region.")))),
    card(
      t("Wilayah dan triwulan Anda", "Your region and quarter"),
      h("p", t("Denyut menambahkan media lokal provinsi itu dan mengambil berita ekonominya, satu halaman per detik. Satu triwulan bisa perlu sejam atau lebih; biarkan Denyut berjalan.", "Denyut adds that province's outlets and fetches their economic news, at a page a second. A quarter can take an hour or more; leave Denyut running.")),
      form,
      h("p.quiet.note", t("Berita lama hanya dapat diambil dari Detik dan Tribun; media lain diikuti mulai hari ini.", "Only Detik and Tribun offer past news; other outlets are followed from today.")),
      backfills,
    ),
    card(t("Atau unggah berita yang sudah Anda punya", "Or upload news that you already have"), uploadForm(refresh), uploads),
    h("p", h("a", { href: linkTo("overview") }, t("Lewati, dan lihat sinyal nasional", "Skip this, and see the national signal"))),
  );
  return { content, refresh, polls: true };
}
