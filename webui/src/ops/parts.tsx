import { Bot, ChevronLeft, ChevronRight, Search, UserRound } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { Account } from "../api/types";
import { IconButton } from "../ui/Button";
import { counted, duration, type Tone } from "./format";
import { showAccount, useOperator } from "./operator";

interface CardProps {
  title: string;
  note?: ReactNode;
  tools?: ReactNode;
  className?: string;
  /** Its figures may no longer be true. */
  stale?: boolean;
  children: ReactNode;
}

export function Card({ title, note, tools, className = "", stale, children }: CardProps) {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id} data-stale={stale}>
      <header>
        <h2 id={id}>{title}</h2>
        <span className="hint">{note}</span>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Pill({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className="pill" data-tone={tone}>
      <span>{children}</span>
    </span>
  );
}

export const Note = ({ children }: { children: ReactNode }) => <p className="note">{children}</p>;

export function Age({ of }: { of: string }) {
  const age = useOperator(({ now }) => duration((now - Date.parse(of)) / 1000));
  return <time dateTime={of}>{age}</time>;
}

/** The rest of a line about something that has ended: when, and its details below. */
export function Ending({ at, details }: { at: string; details: string }) {
  return (
    <>
      <span className="hint">
        <Age of={at} /> ago
      </span>
      <span className="hint details" title={details}>
        {details}
      </span>
    </>
  );
}

interface PagerProps<Cursor> {
  label: string;
  /** The names of the buttons that go back and on. */
  back: string;
  on: string;
  /** The cursors that were followed to reach this page. */
  cursors: Cursor[];
  next?: Cursor | null;
  turn(cursors: Cursor[]): void;
  children?: ReactNode;
}

export function Pager<Cursor>({ label, back, on, cursors, next, turn, children }: PagerProps<Cursor>) {
  // Until the next page arrives, `next` is still the cursor that was just followed, and must not be used twice.
  const ahead = next === cursors.at(-1) ? null : next;
  return (
    <nav className="pager" aria-label={label}>
      <span className="hint">
        Page {cursors.length + 1}
        {children}
      </span>
      <IconButton
        icon={ChevronLeft}
        label={back}
        aria-disabled={!cursors.length}
        onClick={() => turn(cursors.slice(0, -1))}
      />
      <IconButton
        icon={ChevronRight}
        label={on}
        aria-disabled={!ahead}
        onClick={() => ahead && turn([...cursors, ahead])}
      />
    </nav>
  );
}

export function SilentGateways({ count = 0 }: { count?: number }) {
  if (!count) return null;
  return <p className="alert">No answer from {counted(count, "gateway")}, so some sockets may be missing here.</p>;
}

export function AccountButton({ account }: { account: Account }) {
  const Icon = account.kind === "agent" ? Bot : UserRound;
  return (
    <button type="button" className="account" data-kind={account.kind} onClick={() => showAccount(account)}>
      <Icon aria-hidden />
      <span className="name">{account.username}</span>
    </button>
  );
}

export function NameBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <label className="name-box">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder="Name starts with…"
        maxLength={100}
        autoCapitalize="none"
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}
