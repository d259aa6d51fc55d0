// Form controls that several pages share.

import { fill, h } from "./dom.js";
import { known, quarterName, sectorName, t } from "./words.js";

export const field = (label, control) => h("label.field", h("span", label), control);

/** `options` is an object, or pairs where the order matters and the values are numbers. */
export function select(attributes, options, chosen) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  return h("select", attributes, pairs.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text)));
}

/** A date that is being typed is valid many times on the way, so that waits for Enter or for leaving. */
export function dayInput(attributes, onChange) {
  let isTyping = false;
  const input = h("input", { type: "date", min: "1995-01-01", ...attributes });
  const apply = () => input.validity.valid && input.value !== (attributes.value ?? "") && onChange(input.value);
  input.onpointerdown = () => (isTyping = false);
  input.onkeydown = ({ key }) => (key === "Enter" ? apply() : (isTyping = true));
  input.onchange = () => isTyping || apply();
  input.onblur = () => isTyping && input.isConnected && apply();
  return input;
}

export function sectorOptions(blank, { withTotal = false } = {}) {
  const sectors = Object.values(known.sectors).filter(({ code }) => withTotal || code !== "GDP");
  const line = ({ code, sector }) => `${code === sector ? "" : "\u2003"}${code} ${sectorName(code)}`;
  return [["", blank], ...sectors.map((one) => [one.code, line(one)])];
}

const regionsWhere = (test) => Object.entries(known.regions).filter(([code]) => test(code));
export const provinceOptions = () => regionsWhere((code) => code.length === 2);

/** A province and, once there is one, a regency or city in it. */
export function regionFields(region, onChange) {
  const province = region?.slice(0, 2) ?? "";
  const parts = regionsWhere((code) => code.length === 4 && code.startsWith(province));
  const onchange = (event) => onChange(event.target.value);
  return [
    field(t("Wilayah", "Region"), select({ id: "province", onchange }, [["", t("Nasional", "National")], ...provinceOptions()], province)),
    province &&
      field(
        t("Kabupaten/kota", "Regency or city"),
        select({ id: "regency", onchange }, [[province, t("Seluruh provinsi", "The whole province")], ...parts], region),
      ),
  ];
}

const quarterNumber = (day) => day.slice(0, 4) * 4 + Math.floor((day.slice(5, 7) - 1) / 3);
const quarterAt = (number) => `${Math.floor(number / 4)}Q${(number % 4) + 1}`;
const REPORTING_MS = 40 * 86_400_000;

/** Until BPS has published a quarter, that is the one that analysts are working on. */
export const workingQuarter = (day) => quarterAt(quarterNumber(new Date(Date.parse(day) - REPORTING_MS).toISOString()));

/** Newest first, back to the first news or two years, whichever is further. */
export function quarterOptions() {
  const { today, first_day } = known.status;
  const last = quarterNumber(today);
  const first = Math.min(quarterNumber(first_day ?? today) - 1, last - 7);
  const quarters = Array.from({ length: last - first + 1 }, (_, back) => quarterAt(last - back));
  return quarters.map((quarter) => [quarter, quarterName(quarter)]);
}

/** Shows that it is busy, then what `submit` returns or why it failed. */
export function actionForm(fields, label, submit, ...otherButtons) {
  const button = h("button.primary", label);
  const outcome = h("p.outcome", { role: "status" });
  async function onsubmit(event) {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    fill(outcome, t("Sebentar…", "One moment…"));
    try {
      fill(outcome, await submit(Object.fromEntries(new FormData(event.target)), event.target));
    } catch (error) {
      fill(outcome, h("span.error", error.message));
    }
    button.ariaDisabled = null;
  }
  return h("form", { onsubmit }, fields && h(".fields", fields), h(".buttons", button, otherButtons), outcome);
}
