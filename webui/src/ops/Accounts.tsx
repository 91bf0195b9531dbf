import { useState } from "react";
import { age, number } from "./format";
import { useLive } from "./live";
import { AccountButton, Card, NameBox, Note, Pill } from "./parts";
import type { AccountList } from "./types";

const EVERY_MS = 5000;

export const lastSeen = (time: string | null) => (time ? `seen ${age(time)} ago` : "never connected");

function Lines({ list, empty, seen }: { list?: AccountList; empty: string; seen?: boolean }) {
  if (!list) return null;
  if (!list.total) return <Note>{empty}</Note>;
  return (
    <ul className="lines">
      {list.accounts.map(({ account, suspended, lastSeenAt }) => (
        <li key={account.id}>
          <AccountButton account={account} />
          {suspended && <Pill tone="red">suspended</Pill>}
          {seen && <span className="hint">{lastSeen(lastSeenAt)}</span>}
        </li>
      ))}
      {list.total > list.accounts.length && (
        <li className="hint">and {number(list.total - list.accounts.length)} more</li>
      )}
    </ul>
  );
}

export function OfflineAgents() {
  const { value: list } = useLive<AccountList>("/offline-agents?limit=50", EVERY_MS);
  return (
    <Card title="Offline agents" note={list && number(list.total)}>
      <Lines list={list} empty="No agent is offline." seen />
    </Card>
  );
}

/** Finds accounts by name. Until a name is typed, it shows the suspended accounts. */
export function Accounts() {
  const [q, setQ] = useState("");
  const query = new URLSearchParams({ q, suspended: `${!q.trim()}`, limit: "50" });
  const { value: list } = useLive<AccountList>(`/accounts?${query}`, EVERY_MS);
  return (
    <Card title="Accounts" tools={<NameBox label="Find an account" value={q} onChange={setQ} />}>
      <Lines list={list} empty={q.trim() ? "No account matches." : "Nobody is suspended."} />
    </Card>
  );
}
