import { Search, SearchX } from "lucide-react";
import type { Message } from "../api/types";
import { useEntry } from "../app/hooks";
import { messageUrl, navigate } from "../app/router";
import { goTo, showPanel } from "../app/view";
import { PAGE_SIZE } from "../store/queries";
import { Empty, Waiting } from "../ui/States";
import { FoundItem } from "./FoundItem";
import { Panel } from "./Panel";

/** `covers` says that the panel lies over the messages. */
export function SearchResults({ text, covers }: { text: string; covers: boolean }) {
  const entry = useEntry({ kind: "search", text });
  const results = entry?.value;
  // The results stay open, unless they would cover the message or its thread needs the panel.
  const open = (message: Message) => (covers || message.parentId ? goTo : navigate)(messageUrl(message));
  return (
    <Panel title="Search results" icon={Search} onClose={() => showPanel(null)}>
      <div className="panel-body">
        {!results && <Waiting entry={entry} />}
        {results?.length === 0 && (
          <Empty icon={SearchX} title="Nothing found">
            Try fewer words, or another spelling.
          </Empty>
        )}
        <ul className="found-list">
          {results?.map((found) => (
            <FoundItem key={found.message.id} found={found} onOpen={() => open(found.message)} />
          ))}
        </ul>
        {results?.length === PAGE_SIZE && <p className="hint log-more">These are the latest {PAGE_SIZE}.</p>}
      </div>
    </Panel>
  );
}
