// The frame around every page: navigation, logging in, and live updates.

import { get, linkTo, request, route } from "./api.js";
import { actionForm, field } from "./controls.js";
import { card, fill, h, keepingFocus } from "./dom.js";
import { downloadsPage } from "./downloads.js";
import { evidencePage, pricesPage, reviewPage } from "./evidence.js";
import { overviewPage } from "./overview.js";
import { sourcesPage } from "./sources.js";
import { startPage } from "./start.js";
import { known, language, setLanguage, t } from "./words.js";

const REFRESH_EVERY_MS = 2000;
// A source that fails sends no news, and so no event either.
const STALE_AFTER_MS = 30_000;

// A page is an async function of the view. It gives its content and, if it is live, `refresh`.
const pages = () => ({
  overview: [t("Ringkasan", "Overview"), overviewPage],
  evidence: [t("Bukti", "Evidence"), evidencePage],
  prices: [t("Harga", "Prices"), pricesPage],
  review: [t("Tinjau", "Review"), reviewPage],
  downloads: [t("Unduh", "Download"), downloadsPage],
  sources: [t("Sumber", "Sources"), sourcesPage],
  start: [t("Mulai", "Set up"), startPage],
});

const main = document.getElementById("page");
const connection = h("span.connection", { role: "status" });
let shown = {};
let visits = 0;
let events = null;
let isStale = false;

function drawHeader(current, { region, quarter }) {
  function switchLanguage() {
    setLanguage(t("en", "id"));
    show();
  }
  const link = ([page, [name]]) =>
    h("a", { id: `to-${page}`, href: linkTo(page, { region, quarter }), "aria-current": page === current && "page" }, name);
  document.documentElement.lang = language();
  fill(
    document.getElementById("top"),
    h("button.skip", { onclick: () => main.focus() }, t("Langsung ke isi", "Skip to content")),
    h(
      ".bar",
      h("a.brand", { href: linkTo("overview", { region }) }, h("img", { src: "static/icon.svg", alt: "" }), "Denyut"),
      h("nav", Object.entries(pages()).filter(([page]) => page !== "start").map(link)),
      connection,
      h("button.language", { id: "language", lang: t("en", "id"), onclick: switchLanguage }, t("English", "Indonesia")),
    ),
    known.status.is_sample && h("p.sample", t("Demo: semua berita di sini rekaan.", "Demo: all of this news is invented.")),
  );
}

async function learnNames() {
  known.status = await get("status");
  if (known.sectors.GDP) return;
  const [sectors, regions] = await Promise.all([get("sectors"), get("regions")]);
  Object.assign(known, { regions, sectors: Object.fromEntries(sectors.map((one) => [one.code, one])) });
}

function failurePage(error) {
  if (error.status !== 401) {
    const again = h("button", { onclick: show }, t("Coba lagi", "Try again"));
    return { content: card(t("Halaman tidak dapat dimuat", "The page could not be loaded"), h("p.error", error.message), again) };
  }
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" });
  const form = actionForm(field("Token (DENYUT_WEB_TOKEN)", token), t("Masuk", "Log in"), async (login) => {
    await request("POST", "session", {}, login);
    await show();
  });
  return { content: h(".narrow", card(t("Masuk", "Log in"), form)) };
}

async function show() {
  const visit = ++visits;
  const { page, view } = route();
  let next;
  main.ariaBusy = "true";
  try {
    await learnNames();
    if (!Object.hasOwn(pages(), page)) {
      const isNew = !localStorage.welcomed && !known.status.is_sample;
      return location.replace(linkTo(isNew ? "start" : "overview", { region: localStorage.region }));
    }
    listen();
    isStale = false;
    next = await pages()[page][1](view);
  } catch (error) {
    next = failurePage(error);
  }
  if (visit !== visits) return;
  const place = `${page} ${view.offset} ${view.turn}`;
  keepingFocus(() => {
    drawHeader(page, view);
    fill(main, next.content);
  });
  if (shown.place && shown.place !== place) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shown = { ...next, place };
  document.title = `${pages()[page]?.[0] ?? ""} · Denyut`;
  main.ariaBusy = null;
}

function listen() {
  if (events && events.readyState !== EventSource.CLOSED) return;
  events = new EventSource("api/events");
  events.onmessage = () => {
    isStale = true;
    fill(connection);
  };
  events.onerror = () => fill(connection, t("Terputus", "Disconnected"));
}

async function keepFresh() {
  // A browser allows a site six connections, so a hidden tab gives its stream up.
  if (document.hidden) events?.close();
  else if (events && !main.ariaBusy) {
    listen();
    if (isStale || shown.polls) {
      isStale = false;
      await learnNames().then(shown.refresh).catch(() => (isStale = true));
    }
  }
  setTimeout(keepFresh, REFRESH_EVERY_MS);
}

setInterval(() => (isStale = true), STALE_AFTER_MS);
addEventListener("hashchange", show);
show().then(keepFresh);
