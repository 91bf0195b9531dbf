// The formatters are built once, because building one is slow.
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "long" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const timeOf = (iso: string) => clock.format(new Date(iso));
export const dayOf = (iso: string) => day.format(new Date(iso));
export const momentOf = (iso: string) => moment.format(new Date(iso));
export const isSameDay = (a: string | number, b: string) => new Date(a).toDateString() === new Date(b).toDateString();

/** Gives only the time for today, and the date with the time for any other day. */
export const whenOf = (iso: string) => (isSameDay(Date.now(), iso) ? timeOf(iso) : momentOf(iso));
