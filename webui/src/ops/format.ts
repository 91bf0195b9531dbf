import type { Cause, Process, Reason, Token } from "./types";

export const NOTHING = "–";

const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const fine = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

export const number = (value: number) => (value < 10 ? fine : whole).format(value);

export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function milliseconds(value: number | null): string {
  if (value === null) return NOTHING;
  return value < 1000 ? `${number(value)} ms` : `${number(value / 1000)} s`;
}

export function bytes(value: number): string {
  const power = Math.min(Math.floor(Math.log2(value || 1) / 10), 3);
  return `${number(value / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.max(Math.floor(seconds), 0)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 2 * 86400 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

export const limits = ({ scope, serverIds }: Pick<Token, "scope" | "serverIds">) =>
  serverIds ? `${scope}, ${counted(serverIds.length, "server")}` : scope;

/** A process reports each second, so after two it has missed a report. */
export const isLate = ({ reportAgeSeconds }: Process) => reportAgeSeconds > 2;

export type Tone = "blue" | "green" | "gold" | "red" | "violet" | "teal" | "orange" | "pink" | "lime" | "sand" | "grey";

export const REASONS: Record<Reason, { label: string; tone: Tone }> = {
  left: { label: "left", tone: "grey" },
  lost: { label: "link lost", tone: "blue" },
  tooSlow: { label: "too slow", tone: "gold" },
  signedOut: { label: "signed out", tone: "teal" },
  operator: { label: "by operator", tone: "violet" },
  restarting: { label: "restart", tone: "green" },
  badFrame: { label: "bad frame", tone: "orange" },
  fault: { label: "fault", tone: "red" },
};

export const CAUSES: Record<Cause, { label: string; tone: Tone; reason: Reason }> = {
  queueFull: { label: "queue full", tone: "gold", reason: "tooSlow" },
  missedPings: { label: "missed pings", tone: "sand", reason: "tooSlow" },
  signInEnded: { label: "sign-in ended", tone: "teal", reason: "signedOut" },
  tokenRevoked: { label: "token revoked", tone: "lime", reason: "signedOut" },
  suspended: { label: "suspended", tone: "pink", reason: "signedOut" },
};
