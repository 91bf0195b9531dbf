import { useState } from "react";
import { bytes, CAUSES, duration, REASONS } from "./format";
import { useLive } from "./live";
import { AccountButton, Card, Ending, Note, Pager, Pill } from "./parts";
import { useSteady } from "./steady";
import type { Disconnect, DisconnectPage } from "./types";

const EVERY_MS = 1000;

/** The filter's choices. Each is what is added to the query string, and its label. */
const SHOWN = [
  ["", "Any reason"],
  ...Object.entries(REASONS).flatMap(([reason, { label }]) => [
    [`reason=${reason}`, label],
    ...Object.entries(CAUSES)
      .filter(([, cause]) => cause.reason === reason)
      .map(([cause, { label }]) => [`cause=${cause}`, label]),
  ]),
];

function Line({ disconnect }: { disconnect: Disconnect }) {
  const { account, tokenName, address, at, seconds, code, reason, cause, queuedBytes } = disconnect;
  const { label, tone } = cause ? CAUSES[cause] : REASONS[reason];
  const details = [
    queuedBytes && `${bytes(queuedBytes)} queued`,
    tokenName && `token ${tokenName}`,
    `open ${duration(seconds)}`,
    `code ${code}`,
    address,
  ]
    .filter(Boolean)
    .join(", ");
  return (
    <li>
      <AccountButton account={account} />
      <Pill tone={tone}>{label}</Pill>
      <Ending at={at} details={details} />
    </li>
  );
}

export function Disconnects({
  disconnects,
  view,
  empty,
}: {
  disconnects?: Disconnect[];
  view?: string;
  empty?: string;
}) {
  const { ref, slots } = useSteady(disconnects ?? [], ({ connectionId }) => connectionId, { view, room: 0 });
  return (
    <>
      <ul key={view} ref={ref} className="lines detailed">
        {slots.map(({ key, item }) => (
          <Line key={key} disconnect={item} />
        ))}
      </ul>
      {slots[0]?.key !== disconnects?.[0]?.connectionId && <Note>Newer ones show when the pointer leaves.</Note>}
      {disconnects?.length === 0 && <Note>{empty ?? "No socket has closed lately."}</Note>}
    </>
  );
}

export function RecentDisconnects() {
  const [shown, setShown] = useState("");
  const [cursors, setCursors] = useState<number[]>([]);
  const query = [shown, cursors.length && `before=${cursors.at(-1)}`].filter(Boolean).join("&");
  const { value: page, view, stale } = useLive<DisconnectPage>(`/operator/disconnects?${query}`, EVERY_MS);
  const filter = (
    <select
      aria-label="Reason"
      value={shown}
      onChange={(event) => {
        setShown(event.target.value);
        setCursors([]);
      }}
    >
      {SHOWN.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Recent disconnects" tools={filter} stale={stale}>
      <Disconnects disconnects={page?.disconnects} view={view} empty={shown ? "No disconnect matches." : undefined} />
      <Pager
        label="Pages of disconnects"
        back="Newer"
        on="Older"
        cursors={cursors}
        next={page?.next}
        turn={setCursors}
      />
    </Card>
  );
}
