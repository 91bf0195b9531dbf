import { AtSign, Inbox } from "lucide-react";
import { useRef } from "react";
import { useEntry } from "../app/hooks";
import { messageUrl } from "../app/router";
import { goTo, showPanel } from "../app/view";
import { INBOX } from "../store/queries";
import { Empty, Waiting } from "../ui/States";
import { FoundItem } from "./FoundItem";
import { Panel } from "./Panel";
import { ShowOlder } from "./ShowOlder";

export function InboxPanel() {
  const entry = useEntry(INBOX);
  const inbox = entry?.value;
  // Opening the inbox marks every notification read, but the person still wants to see which ones were new.
  const fresh = useRef(new Set<number>()).current;
  for (const { id, read } of inbox?.notifications ?? []) if (!read) fresh.add(id);

  return (
    <Panel title="Inbox" icon={Inbox} onClose={() => showPanel(null)} takesFocus>
      <div className="panel-body">
        {!inbox && <Waiting entry={entry} />}
        {inbox?.notifications.length === 0 && (
          <Empty icon={AtSign} title="You're all caught up">
            When someone mentions you, it shows up here.
          </Empty>
        )}
        <ul className="found-list">
          {inbox?.notifications.map((found) => (
            <FoundItem
              key={found.id}
              found={found}
              fresh={fresh.has(found.id)}
              onOpen={() => goTo(messageUrl(found.message))}
            />
          ))}
        </ul>
        {inbox?.hasMore && <ShowOlder query={INBOX} />}
      </div>
    </Panel>
  );
}
