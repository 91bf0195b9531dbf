import { useState } from "react";
import { counted, number } from "./format";
import { useLive } from "./live";
import { AccountButton, Age, Card, NameBox, Note, Pill } from "./parts";
import { useSteady } from "./steady";
import type { AccountList, OfflineAgentList } from "./types";

const OFFLINE_EVERY_MS = 2000;
const ACCOUNTS_EVERY_MS = 5000;

export function LastSeen({ at }: { at: string | null }) {
  if (!at) return "never connected";
  return (
    <>
      seen <Age of={at} /> ago
    </>
  );
}

function Lines({ list, view, empty, seen }: { list?: AccountList; view?: string; empty: string; seen?: boolean }) {
  const { ref, slots } = useSteady(list?.accounts ?? [], ({ account }) => account.id, { view });
  const more = list ? list.total - list.accounts.length : 0;
  return (
    <>
      <ul ref={ref} className="lines">
        {slots.map(({ key, item: { account, suspended, lastSeenAt }, gone }) => (
          <li key={key} className={gone ? "gap" : ""} aria-hidden={gone}>
            <AccountButton account={account} />
            {suspended && <Pill tone="red">suspended</Pill>}
            {seen && (
              <span className="hint">
                <LastSeen at={lastSeenAt} />
              </span>
            )}
          </li>
        ))}
      </ul>
      {more > 0 && <Note>and {number(more)} more</Note>}
      {list?.total === 0 && <Note>{empty}</Note>}
    </>
  );
}

export function OfflineAgents() {
  const { value: list, stale } = useLive<OfflineAgentList>("/operator/offline-agents?limit=50", OFFLINE_EVERY_MS);
  const silent = list?.silentGateways;
  const empty = silent ? `Unknown, with no answer from ${counted(silent, "gateway")}.` : "No agent is offline.";
  return (
    <Card title="Offline agents" note={list && !silent && number(list.total)} stale={stale}>
      <Lines list={list} empty={empty} seen />
    </Card>
  );
}

/** Finds accounts by name. Until a name is typed, it shows the suspended accounts. */
export function Accounts() {
  const [q, setQ] = useState("");
  const query = new URLSearchParams({ q, suspended: `${!q.trim()}`, limit: "50" });
  const { value: list, view, stale } = useLive<AccountList>(`/operator/accounts?${query}`, ACCOUNTS_EVERY_MS);
  return (
    <Card title="Accounts" tools={<NameBox label="Find an account" value={q} onChange={setQ} />} stale={stale}>
      <Lines list={list} view={view} empty={q.trim() ? "No account matches." : "Nobody is suspended."} />
    </Card>
  );
}
