// Talking to the HTTP API, and the page's own address.

import { t } from "./words.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function query(parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().filter(Boolean).map((one) => [name, one]),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export async function request(method, path, parameters, body) {
  const isJson = body && !(body instanceof Blob);
  let answer;
  try {
    answer = await fetch(`api/${path}${query(parameters)}`, {
      method,
      headers: isJson ? { "Content-Type": "application/json" } : {},
      body: isJson ? JSON.stringify(body) : body,
    });
  } catch {
    throw new Refusal(0, t("Denyut tidak menjawab. Apakah masih berjalan?", "Denyut does not answer. Is it still running?"));
  }
  if (answer.ok) return answer;
  const refusal = await answer.json().catch(() => ({ detail: answer.statusText }));
  throw new Refusal(answer.status, refusal.detail);
}

export async function get(path, parameters) {
  return (await request("GET", path, parameters)).json();
}

export async function download(path, parameters) {
  const answer = await request("GET", path, parameters);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await answer.blob());
  link.download = answer.headers.get("Content-Disposition").split("filename=")[1];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Every choice is in the address, so a view can be bookmarked and the back button works. */
export function route() {
  const [page, search] = location.hash.replace(/^#\/?/, "").split("?");
  return { page, view: Object.fromEntries(new URLSearchParams(search)) };
}

export function linkTo(page, view) {
  return `#/${page}${query(view)}`;
}

export function changeView(changes) {
  const { page, view } = route();
  if ("region" in changes) localStorage.region = changes.region;
  location.hash = linkTo(page, { ...view, offset: null, turn: null, ...changes });
}
