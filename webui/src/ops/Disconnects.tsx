import { age, duration, REASONS } from "./format";
import { AccountButton, Note, Pill } from "./parts";
import type { Disconnect } from "./types";

export function Disconnects({ disconnects }: { disconnects: Disconnect[] }) {
  if (!disconnects.length) return <Note>No socket has closed lately.</Note>;
  return (
    <ul className="lines">
      {disconnects.map(({ connectionId, account, address, at, seconds, code, reason }) => (
        <li key={connectionId} title={`Code ${code}, from ${address}, after ${duration(seconds)}`}>
          <AccountButton account={account} />
          <Pill tone={REASONS[reason].tone}>{REASONS[reason].label}</Pill>
          <time className="hint" dateTime={at}>
            {age(at)} ago
          </time>
        </li>
      ))}
    </ul>
  );
}
