import { Pause, Play } from "lucide-react";
import { useState } from "react";
import { TOAST } from "../app/actions";
import { IconButton } from "../ui/Button";
import { ConnectionTable, type Order } from "./ConnectionTable";
import { counted, number } from "./format";
import { useLive } from "./live";
import { Card, NameBox, Note, Pager, SilentGateways } from "./parts";
import type { Connections } from "./types";

const ROWS_PER_PAGE = 25;
const EVERY_MS = 1000;

/** The filter's choices. Each key is added to the query string. */
const SHOWN = { "": "Everyone", "kind=human": "People", "kind=agent": "Agents", "state=stalled": "Stalled" };

interface Wanted extends Order {
  q: string;
  shown: string;
}

export function ConnectionBrowser() {
  const [wanted, setWanted] = useState<Wanted>({ q: "", shown: "", sort: "account", descending: false });
  const [cursors, setCursors] = useState<string[]>([]);
  const [paused, setPaused] = useState(false);
  const change = (changes: Partial<Wanted>) => {
    setWanted({ ...wanted, ...changes });
    setCursors([]);
  };

  const { q, shown, sort, descending } = wanted;
  const query = new URLSearchParams({
    q,
    sort,
    descending: `${descending}`,
    limit: `${ROWS_PER_PAGE}`,
    after: cursors.at(-1) ?? "",
  });
  const {
    value: page,
    view,
    refusal,
    stale,
  } = useLive<Connections>(`/operator/connections?${query}&${shown}`, EVERY_MS, paused);

  const tools = (
    <div className="table-tools">
      <NameBox label="Filter" value={q} onChange={(q) => change({ q })} />
      <select aria-label="Show" value={shown} onChange={(event) => change({ shown: event.target.value })}>
        {Object.entries(SHOWN).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <IconButton icon={paused ? Play : Pause} label={paused ? "Resume" : "Pause"} onClick={() => setPaused(!paused)} />
    </div>
  );
  const atLeast = page?.silentGateways ? "at least " : "";
  const note = page && `${atLeast}${counted(page.total, "socket")}${paused ? ", paused" : ""}`;
  const pages = Math.max(Math.ceil((page?.total ?? 0) / ROWS_PER_PAGE), cursors.length + 1);
  // Notices go below the table, where they can't push a row from under the pointer.
  return (
    <Card title="Connections" note={note} tools={tools} className="browser" stale={stale}>
      <ConnectionTable
        label="Connections"
        connections={page?.connections ?? []}
        owner={TOAST}
        sorting={{ order: wanted, onOrder: change }}
        paging={{ view, room: ROWS_PER_PAGE }}
      />
      {refusal && <p className="alert">{refusal.message}</p>}
      <SilentGateways count={page?.silentGateways} />
      {page?.total === 0 && !page.silentGateways && !stale && (
        <Note>{q || shown ? "No connection matches." : "Nobody is connected."}</Note>
      )}
      <Pager label="Pages" back="Previous page" on="Next page" cursors={cursors} next={page?.next} turn={setCursors}>
        {` of ${number(pages)}`}
      </Pager>
    </Card>
  );
}
