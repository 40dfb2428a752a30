import { UsageError } from "forge-agent";

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DAY = 86_400_000;

/** Parses a duration (90m), a time of day (06:30) or an ISO date. `direction` is 1 for the future, -1 for the past. */
export function parseTime(flag: string, text: string, direction: 1 | -1, now = new Date()): Date {
  const [, amount, unit = ""] = text.match(/^(\d+(?:\.\d+)?)([smhdw])$/) ?? [];
  if (amount) return new Date(now.getTime() + direction * Number(amount) * (UNITS[unit] ?? 0));
  const [, hour, minute] = text.match(/^([01]?\d|2[0-3]):([0-5]\d)$/) ?? [];
  if (hour) {
    const today = new Date(now).setHours(Number(hour), Number(minute), 0, 0);
    return new Date((today - now.getTime()) * direction > 0 ? today : today + direction * DAY);
  }
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text))) return new Date(text);
  throw new UsageError(
    `${flag} can't be "${text}". Use a duration (90m, 6h, 7d), a time of day (06:30) or an ISO date.`,
  );
}
