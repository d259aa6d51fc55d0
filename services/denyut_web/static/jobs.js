// Uploads and backfills as they go on, and the form that starts an upload.

import { get, request } from "./api.js";
import { actionForm, field, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { count, t } from "./words.js";

const MOST_BYTES = 200 * 2 ** 20;

function line(job) {
  const states = { waiting: t("Menunggu", "Waiting"), running: t("Berjalan…", "Running…"), done: t("✓ Selesai", "✓ Done"), failed: t("✕ Gagal", "✕ Failed") };
  const sizes = t(`${count(job.read)} dibaca, ${count(job.not_counted)} tidak dihitung`, `${count(job.read)} read, ${count(job.not_counted)} not counted`);
  const notes = [(job.state === "done" || job.read > 0) && sizes, job.message, ...job.warnings].filter(Boolean);
  return h("li", h("span", job.subject, notes.map((note) => h("small.below", note))), h(`span.status.${job.state}`, states[job.state]));
}

/** Gives the list, and the function that brings it up to date. */
export function jobList(kind) {
  const list = h("ul.rows", { "aria-live": "polite" });
  let drawn;
  async function refresh() {
    const jobs = (await get("jobs")).filter((job) => job.kind === kind);
    if (drawn !== (drawn = JSON.stringify(jobs))) fill(list, jobs.map(line));
  }
  return [list, refresh];
}

export function uploadForm(refresh) {
  const input = h("input", { name: "file", type: "file", required: true, accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods,.json,.jsonl,.parquet,.html,.htm" });
  const orders = { "": t("Menurut berkasnya", "As the file shows"), "day-first": t("Hari/bulan", "Day/month"), "month-first": t("Bulan/hari", "Month/day") };
  const fields = [field(t("Berkas", "File"), input), field(t("Urutan tanggal", "Date order"), select({ name: "date_order" }, orders))];
  return [
    h("p.quiet", t("Excel, CSV, JSON atau Parquet, dengan kolom judul atau isi, dan tanggal.", "Excel, CSV, JSON or Parquet, with a column for the title or text, and one for the date.")),
    actionForm(fields, t("Unggah", "Upload"), async ({ file, date_order }, form) => {
      if (file.size > MOST_BYTES) throw new Error(t("Batasnya 200 MB.", "The limit is 200 MB."));
      await request("POST", "uploads", { name: file.name, date_order }, file);
      form.reset();
      await refresh();
    }),
  ];
}
