import { Search, SearchX } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import type { Server } from "../api/types";
import { useData, useEntry } from "../app/hooks";
import { showPanel } from "../app/view";
import { asTyped, asWords } from "../store/matching";
import { PAGE_SIZE, SERVERS } from "../store/queries";
import { Button } from "../ui/Button";
import { Switch } from "../ui/Fields";
import { Empty, Waiting } from "../ui/States";
import { FoundItem, openBeside } from "./FoundItem";
import { Panel } from "./Panel";
import { ShowOlder } from "./ShowOlder";

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

interface Props {
  text: string;
  byWords?: boolean;
  server?: Server;
  /** The panel lies over the messages. */
  covers: boolean;
  /** The search box has gone out of sight with the drawer. */
  takesFocus: boolean;
}

export function SearchResults({ text, byWords = false, server, covers, takesFocus }: Props) {
  const [within, setWithin] = useState<Server>();
  const serverCount = useData(SERVERS)?.length ?? 0;
  const words = useEntry(byWords ? { kind: "words", text, serverId: within?.id, timeZone } : null);
  const literal = useEntry(byWords ? null : { kind: "search", text });
  const results = words?.value?.results ?? literal?.value;
  const sought = useMemo(() => (byWords ? asWords : asTyped)(text), [text, byWords]);
  const switches = useRef<HTMLDivElement>(null);
  const setByWords = (on: boolean) => showPanel({ kind: "search", text, byWords: on });
  const tryWords = () => {
    // The button that offers this is about to vanish.
    switches.current?.querySelector("button")?.focus();
    setByWords(true);
  };
  const narrowable = within ?? (serverCount > 1 ? server : undefined);

  return (
    <Panel title="Search results" icon={Search} onClose={() => showPanel(null)} takesFocus={takesFocus}>
      <div ref={switches} className="switches">
        <Switch label="Words" on={byWords} onChange={setByWords} />
        {byWords && narrowable && (
          <Switch label="One server" on={!!within} onChange={(on) => setWithin(on ? server : undefined)} />
        )}
        <p className="hint">
          {byWords
            ? `All words in any order${within ? `, in ${within.name}` : ""}. Narrow it with from:name, in:channel, before: or after:YYYY-MM-DD.`
            : "Exactly as typed, in any letter case."}
        </p>
      </div>
      <div className="panel-body">
        {!results && <Waiting entry={words ?? literal} />}
        {results?.length === 0 && (
          <Empty
            icon={SearchX}
            title="Nothing found"
            action={!byWords && <Button onClick={tryWords}>Try in any order</Button>}
          >
            Try fewer words, or another spelling.
          </Empty>
        )}
        <ul className="found-list">
          {results?.map((found) => (
            <FoundItem key={found.message.id} {...{ found, sought }} onOpen={() => openBeside(found.message, covers)} />
          ))}
        </ul>
        {words?.value?.hasMore && <ShowOlder query={words.query} />}
        {literal?.value?.length === PAGE_SIZE && <p className="hint log-more">These are the latest {PAGE_SIZE}.</p>}
      </div>
    </Panel>
  );
}
