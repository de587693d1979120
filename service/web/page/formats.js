// Numbers and times as people read them.

const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = number => whole.format(Math.round(number));
export const briefCount = number => brief.format(number);
export const plural = (number, noun) => `${briefCount(number)} ${noun}${number === 1 ? "" : "s"}`;

export function bytes(number) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  let unit = 0;
  for (; number >= 1000 && unit < units.length - 1; unit++) number /= 1024;
  return `${threeDigits.format(number)} ${units[unit]}`;
}

export function duration(seconds) {
  const part = (size, most) => Math.floor(seconds / size) % most;
  if (seconds < 0.01) return `${(seconds * 1000).toFixed(2)} ms`;
  if (seconds < 1) return `${threeDigits.format(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 3600) return `${part(60, 60)} min ${part(1, 60)} s`;
  if (seconds < 86400) return `${part(3600, 24)} h ${part(60, 60)} min`;
  return `${part(86400, Infinity)} d ${part(3600, 24)} h`;
}

// With its date, unless that is today's.
export function moment(milliseconds) {
  const date = new Date(milliseconds);
  const time = date.toLocaleTimeString([], { hourCycle: "h23" });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString([], { month: "short", day: "numeric" })} ${time}`;
}
