import { Bot, Search, UserRound } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { Account } from "../api/types";
import { counted, type Tone } from "./format";
import { showAccount } from "./operator";

interface CardProps {
  title: string;
  note?: ReactNode;
  tools?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, note, tools, className = "", children }: CardProps) {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id}>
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
      {children}
    </span>
  );
}

export const Note = ({ children }: { children: ReactNode }) => <p className="note">{children}</p>;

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
