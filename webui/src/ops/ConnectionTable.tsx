import { ArrowDown, ArrowUp } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { useAction } from "../app/actions";
import { bytes, limits, milliseconds, NOTHING, number } from "./format";
import { remove, showAccount } from "./operator";
import { AccountButton, Age, Pill } from "./parts";
import { useSteady } from "./steady";
import type { OpenConnection } from "./types";

export interface Order {
  sort: string;
  descending: boolean;
}

/**
 * The first click on a `figure` column sorts it in descending order. Age is `inverse` because it sorts by the time of
 * connecting, and a later time is a lower age.
 */
const COLUMNS = [
  { title: "Account", sort: "account" },
  { title: "State" },
  { title: "Kind", sort: "kind" },
  { title: "Token", sort: "tokenName" },
  { title: "Address", sort: "address" },
  { title: "Age", sort: "connectedAt", figure: true, inverse: true },
  { title: "Seq", sort: "lastSeq", figure: true },
  { title: "Queued", sort: "queuedBytes", figure: true },
  { title: "Round trip", sort: "roundTripMs", figure: true },
];

const STATE_TONES = { live: "green", replaying: "blue", stalled: "gold" } as const;

interface Sorting {
  order: Order;
  onOrder(order: Order): void;
}

function Heading({ column, sorting }: { column: (typeof COLUMNS)[number]; sorting?: Sorting }) {
  const { title, sort, figure = false, inverse = false } = column;
  const order = sort && sorting?.order.sort === sort ? sorting.order : undefined;
  const falling = order?.descending !== inverse;
  const Arrow = falling ? ArrowDown : ArrowUp;
  return (
    <th scope="col" className={figure ? "figure" : ""} aria-sort={order && (falling ? "descending" : "ascending")}>
      {sorting && sort ? (
        <button type="button" onClick={() => sorting.onOrder({ sort, descending: order ? !order.descending : figure })}>
          {title}
          {order && <Arrow aria-hidden />}
        </button>
      ) : (
        title
      )}
    </th>
  );
}

function Token({ connection }: { connection: OpenConnection }) {
  const { tokenName } = connection;
  if (tokenName === null) return <span className="hint">{NOTHING}</span>;
  return (
    <span className="token">
      <span className="name" title={tokenName}>
        {tokenName}
      </span>{" "}
      <span className="hint">{limits(connection)}</span>
    </span>
  );
}

function Row({ connection, owner, onClosed }: { connection: OpenConnection; owner: string; onClosed(): void }) {
  const { id, account, state, queuedBytes } = connection;
  const { run } = useAction(owner);
  const disconnect = () => run(() => remove(`/operator/connections/${id}`).then(onClosed));
  // Clicking the row opens the account, unless the click selected text. Keyboard users have the account's button.
  const open = ({ target }: MouseEvent) => {
    if (!(target as Element).closest("button") && getSelection()?.isCollapsed) showAccount(account);
  };
  return (
    <tr data-state={state} onClick={open}>
      <td>
        <AccountButton account={account} />
      </td>
      <td>
        <Pill tone={STATE_TONES[state]}>{state}</Pill>
      </td>
      <td>{account.kind === "agent" ? "Agent" : "Person"}</td>
      <td>
        <Token connection={connection} />
      </td>
      <td title={connection.address}>{connection.address}</td>
      <td className="figure">
        <Age of={connection.connectedAt} />
      </td>
      <td className="figure">{number(connection.lastSeq)}</td>
      <td className="figure queued">{bytes(queuedBytes)}</td>
      <td className="figure">{milliseconds(connection.roundTripMs)}</td>
      <td className="figure">
        <button type="button" className="row-action" onClick={disconnect}>
          Disconnect
        </button>
      </td>
    </tr>
  );
}

interface Props {
  label: string;
  connections: OpenConnection[];
  /** The alert owner that shows a refusal. */
  owner: string;
  sorting?: Sorting;
  paging?: { view?: string; room: number };
}

export function ConnectionTable({ label, connections, owner, sorting, paging }: Props) {
  // Disconnected rows are hidden here, because a paused table must lose them too.
  const [closed, setClosed] = useState<number[]>([]);
  const open = connections.filter(({ id }) => !closed.includes(id));
  const { ref, slots } = useSteady(open, ({ id }) => id, paging);
  return (
    <div className="scroller">
      <table className="connections" aria-label={label}>
        <thead>
          <tr>
            {COLUMNS.map((column) => (
              <Heading key={column.title} column={column} sorting={sorting} />
            ))}
            <th scope="col">
              <span className="unseen">Action</span>
            </th>
          </tr>
        </thead>
        <tbody ref={ref}>
          {slots.map(({ key, item, gone }) =>
            gone ? (
              <tr key={key} className="gap" aria-hidden>
                <td colSpan={COLUMNS.length + 1} />
              </tr>
            ) : (
              <Row key={key} connection={item} owner={owner} onClosed={() => setClosed((ids) => [...ids, key])} />
            ),
          )}
        </tbody>
      </table>
    </div>
  );
}
