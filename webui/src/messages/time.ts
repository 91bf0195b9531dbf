import { create } from "zustand";

const DAY_CHECK_MS = 10_000;

// The formatters are built once, because building one is slow.
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "long" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const timeOf = (iso: string) => clock.format(new Date(iso));
export const dayOf = (time: string | number) => day.format(new Date(time));
export const momentOf = (iso: string) => moment.format(new Date(iso));
export const isSameDay = (a: string | number, b: string | number) =>
  new Date(a).toDateString() === new Date(b).toDateString();

const useToday = create(() => Date.now());
// The clock is polled, because a timer set for midnight is late after the computer has slept.
setInterval(() => isSameDay(useToday.getState(), Date.now()) || useToday.setState(Date.now()), DAY_CHECK_MS);

/** Gives only the time for today, and the date with the time for any other day. */
export function useWhen(): (iso: string) => string {
  const today = useToday();
  return (iso) => (isSameDay(today, iso) ? timeOf(iso) : momentOf(iso));
}

/** In seconds. */
export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

/** A length of time, in the largest unit that divides it. */
export function spanOf(seconds: number): string {
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, length] = units.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  return (seconds / length).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}
