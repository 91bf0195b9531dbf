import { ArrowDown, ArrowUp } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { asRefusal } from "../api/http";
import { attempt } from "../app/actions";
import { age, bytes, counted, milliseconds, NOTHING, number } from "./format";
import { act, showAccount } from "./operator";
import { AccountButton, Pill } from "./parts";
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
  const order = sorting?.order.sort === sort ? sorting.order : undefined;
  const falling = order?.descending !== inverse;
  const Arrow = falling ? ArrowDown : ArrowUp;
  return (
    <th scope="col" className={figure ? "figure" : ""} aria-sort={order && (falling ? "descending" : "ascending")}>
      {sorting ? (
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

function Token({ connection: { tokenName, scope, serverIds } }: { connection: OpenConnection }) {
  if (tokenName === null) return <span className="hint">{NOTHING}</span>;
  return (
    <span className="token">
      <span className="name" title={tokenName}>
        {tokenName}
      </span>{" "}
      <span className="hint">
        {scope}
        {serverIds && `, ${counted(serverIds.length, "server")}`}
      </span>
    </span>
  );
}

function Row({ connection, onDisconnect }: { connection: OpenConnection; onDisconnect(): void }) {
  const { account, state, queuedBytes } = connection;
  // Clicking the row opens the account, unless the click selected text. Keyboard users have the account's button.
  const open = ({ target }: MouseEvent) => {
    if (!(target as Element).closest("button") && getSelection()?.isCollapsed) showAccount(account);
  };
  return (
    <tr data-state={state} onClick={open}>
      <td>
        <AccountButton account={account} />
      </td>
      <td>{account.kind === "agent" ? "Agent" : "Person"}</td>
      <td>
        <Token connection={connection} />
      </td>
      <td title={connection.address}>{connection.address}</td>
      <td className="figure">{age(connection.connectedAt)}</td>
      <td className="figure">{number(connection.lastSeq)}</td>
      <td className="figure queued">{bytes(queuedBytes)}</td>
      <td className="figure">{milliseconds(connection.roundTripMs)}</td>
      <td>
        <Pill tone={STATE_TONES[state]}>{state}</Pill>
      </td>
      <td className="figure">
        <button type="button" className="disconnect" onClick={onDisconnect}>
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
}

export function ConnectionTable({ label, connections, owner, sorting }: Props) {
  // Disconnected rows are hidden here, because a paused table must lose them too.
  const [closed, setClosed] = useState<number[]>([]);
  const disconnect = async (id: number) => {
    await act("DELETE", `/operator/connections/${id}`).catch((error) => {
      if (asRefusal(error).status !== 404) throw error;
    });
    setClosed((ids) => [...ids, id]);
  };
  return (
    <div className="scroller">
      <table className="connections" aria-label={label}>
        <thead>
          <tr>
            {COLUMNS.map((column) => (
              <Heading key={column.sort} column={column} sorting={sorting} />
            ))}
            <th scope="col">State</th>
            <th scope="col">
              <span className="unseen">Action</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {connections
            .filter(({ id }) => !closed.includes(id))
            .map((each) => (
              <Row key={each.id} connection={each} onDisconnect={() => attempt(owner, () => disconnect(each.id))} />
            ))}
        </tbody>
      </table>
    </div>
  );
}
