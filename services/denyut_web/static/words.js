// Indonesian and English, and the names that the server knows.

export const known = { sectors: {}, regions: {}, status: {} };

let chosen = localStorage.language === "en" ? "en" : "id";
export const language = () => chosen;
export const setLanguage = (code) => (localStorage.language = chosen = code);
export const t = (indonesian, english) => (language() === "id" ? indonesian : english);
const locale = () => t("id-ID", "en-GB");

const formats = new Map();

/** Making a format takes far longer than using one, and the heat map has hundreds of cells. */
function format(Kind, options, value) {
  const key = JSON.stringify([locale(), options]);
  if (!formats.has(key)) formats.set(key, new Kind(locale(), options));
  return formats.get(key).format(value);
}

export const count = (number) => format(Intl.NumberFormat, {}, number);

export function signed(number) {
  if (number == null) return "–";
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" };
  return format(Intl.NumberFormat, digits, number).replace("-", "−");
}

export function dayName(day, year = "numeric") {
  const parts = { day: "numeric", month: "short", year: year || undefined, timeZone: "UTC" };
  return format(Intl.DateTimeFormat, parts, new Date(day.slice(0, 10)));
}

export const monthName = (day) => format(Intl.DateTimeFormat, { month: "short", timeZone: "UTC" }, new Date(day));
export const span = (signal) => `${dayName(signal.first_day, null)} – ${dayName(signal.as_of)}`;

export function quarterName(quarter) {
  const [year, number] = quarter.split("Q");
  return t(`Triwulan ${["I", "II", "III", "IV"][number - 1]} ${year}`, `Q${number} ${year}`);
}

export const sectorName = (code) => known.sectors[code]?.[t("short", "english")] ?? code;
export const regionName = (code) => known.regions[code] ?? (code || t("Nasional", "National"));

export const kinds = () => ({
  up: t("▲ Naik", "▲ Up"),
  down: t("▼ Turun", "▼ Down"),
  price: t("Harga", "Price"),
  neutral: t("Netral", "Neutral"),
  off_topic: t("Di luar topik", "Off-topic"),
});

export const timings = () => ({ actual: t("Realisasi", "Actual"), forward: t("Rencana", "Plan or forecast") });

export const bases = () => ({
  yoy: "y-on-y",
  qtq: "q-to-q",
  ctc: "c-to-c",
  unspecified: t("Basis tidak disebut", "No basis stated"),
});

export const statuses = () => ({
  above_normal: t("▲ Di atas normal", "▲ Above normal"),
  normal: "Normal",
  below_normal: t("▼ Di bawah normal", "▼ Below normal"),
  too_little_news: t("Berita terlalu sedikit", "Too little news"),
  too_little_history: t("Hari terlalu sedikit", "Too few days"),
  no_news: t("Tidak ada berita", "No news"),
  not_collected: t("Tidak dikumpulkan", "Not collected"),
});

export const isJudged = (signal) => signal.status.endsWith("normal");
