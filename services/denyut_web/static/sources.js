// Where news comes from, and every way to add more.

import { get, linkTo, request } from "./api.js";
import { articleItem } from "./article.js";
import { actionForm, field, provinceOptions, select } from "./controls.js";
import { card, fill, h, keepingFocus } from "./dom.js";
import { jobList, uploadForm } from "./jobs.js";
import { dayName, known, regionName, t } from "./words.js";

function removeButton(name, remove) {
  const onclick = ({ target }) => remove().catch((error) => target.after(h("small.below.error", error.message)));
  return h("button", { id: `remove-${name}`, "aria-label": `${t("Hapus", "Remove")} ${name}`, onclick }, t("Hapus", "Remove"));
}

function sourceLine(source, refresh) {
  const states = { working: t("✓ Berjalan", "✓ Working"), failing: t("✕ Gagal", "✕ Failing"), not_polled: t("Tidak dipantau", "Not polled") };
  const newest = source.newest_at && ` · ${t("terbaru", "newest")} ${dayName(source.newest_at)}`;
  return h(
    "li",
    h("span", source.name, h("small.below", source.address, newest), source.problems.map((problem) => h("small.below.error", problem))),
    h(
      "span.buttons",
      h(`span.status.${source.state}`, states[source.state]),
      source.is_added && removeButton(source.name, () => request("DELETE", `sources/${source.name}`).then(refresh)),
    ),
  );
}

function outletForm(refresh) {
  const input = h("input", { name: "address", required: true, inputmode: "url", placeholder: "https://…" });
  return actionForm(field(t("Alamat situs atau umpan RSS", "The site's or its feed's address"), input), t("Tambah media", "Add the outlet"), async (outlet, form) => {
    const { id } = await (await request("POST", "sources", {}, outlet)).json();
    form.reset();
    await refresh();
    return t(`${id} ditambahkan.`, `Added ${id}.`);
  });
}

function pasteForm() {
  const { today } = known.status;
  const added = h("ol.articles");
  const whole = (label) => (label.classList.add("whole"), label);
  const fields = [
    whole(field(t("Judul", "Title"), h("input", { name: "title" }))),
    whole(field(t("Isi berita", "Text"), h("textarea", { name: "text", rows: 4 }))),
    field(t("Tanggal terbit", "Published on"), h("input", { name: "day", type: "date", required: true, max: today })),
    field(t("Media", "Outlet"), h("input", { name: "outlet" })),
    field(t("Provinsi", "Province"), select({ name: "province" }, [["", t("Menurut isinya", "As the text says")], ...provinceOptions()])),
    whole(field(t("Tautan (boleh kosong)", "Link (optional)"), h("input", { name: "url", inputmode: "url" }))),
  ];
  const form = actionForm(fields, t("Tambah berita", "Add the article"), async (pasted, element) => {
    const { id } = await (await request("POST", "articles", {}, pasted)).json();
    element.reset();
    // On Kafka it is still on its way to the archive.
    const article = await get("article", { id }).catch(() => null);
    fill(added, article && articleItem(article));
    return article?.copy_of ? t("Cerita ini sudah ada, dan dihitung sekali.", "This story was already here, and counts once.") : t("Ditambahkan.", "Added.");
  });
  return [form, added];
}

async function aliasCard() {
  const list = h("ul.rows");
  const line = ([alias, code]) => h("li", `${alias} → ${regionName(code)}`, removeButton(alias, () => request("DELETE", "aliases", { alias }).then(refresh)));
  const refresh = () => get("aliases").then((aliases) => fill(list, Object.entries(aliases).map(line)), (error) => fill(list, h("li.error", error.message)));
  const regions = Object.keys(known.regions).map(String).sort().map((code) => [code, `${code.length > 2 ? "\u2003" : ""}${regionName(code)}`]);
  const fields = [
    field(t("Sebutan", "Name"), h("input", { name: "alias", required: true })),
    field(t("Artinya", "Means"), select({ name: "region", required: true }, [["", t("Pilih…", "Choose…")], ...regions], localStorage.region)),
  ];
  const form = actionForm(fields, t("Tambah sebutan", "Add the name"), async (alias, element) => {
    await request("POST", "aliases", {}, alias);
    element.reset();
    await refresh();
  });
  await refresh();
  const about = t("Singkatan, julukan atau nama kecamatan yang dipakai media setempat.", "An abbreviation, a nickname or a district's name that local outlets use.");
  return card(t("Sebutan wilayah", "Names for regions"), h("p.quiet", about), form, list);
}

export async function sourcesPage(view) {
  const list = h("ul.rows");
  const [[backfills, refreshBackfills], [uploads, refreshUploads]] = [jobList("backfill"), jobList("upload")];
  let drawn;
  async function refresh() {
    const [sources] = await Promise.all([get("sources"), refreshBackfills(), refreshUploads()]);
    sources.sort((one, other) => other.is_added - one.is_added);
    if (drawn !== (drawn = JSON.stringify(sources))) keepingFocus(() => fill(list, sources.map((one) => sourceLine(one, refresh))));
  }
  const [aliases] = await Promise.all([aliasCard(), refresh()]);
  const setUp = h("p", h("a", { href: linkTo("start", view) }, t("Tambahkan media satu provinsi sekaligus", "Add a whole province's outlets")));
  const content = [
    h(".heading", h("h1", t("Sumber", "Sources"))),
    h(
      ".columns.even",
      h(".stack", card(t("Tambah media", "Add an outlet"), outletForm(refresh), setUp, backfills), card(t("Media yang diikuti", "Outlets followed"), list)),
      h(".stack", card(t("Tempel satu berita", "Paste one article"), pasteForm()), card(t("Unggah berkas", "Upload a file"), uploadForm(refresh), uploads), aliases),
    ),
  ];
  return { content, refresh, polls: true };
}
