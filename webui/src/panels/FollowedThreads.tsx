import { MessagesSquare } from "lucide-react";
import { useEntry } from "../app/hooks";
import { showPanel } from "../app/view";
import { openThread } from "../messages/MessageActions";
import { repliesText } from "../messages/MessageRow";
import { THREADS } from "../store/queries";
import { Empty, Waiting } from "../ui/States";
import { FoundItem } from "./FoundItem";
import { Panel } from "./Panel";
import { ShowOlder } from "./ShowOlder";

export function FollowedThreads() {
  const entry = useEntry(THREADS);
  const list = entry?.value;
  return (
    <Panel title="Threads" icon={MessagesSquare} onClose={() => showPanel(null)} takesFocus>
      <div className="panel-body">
        {!list && <Waiting entry={entry} />}
        {list?.threads.length === 0 && (
          <Empty icon={MessagesSquare} title="Nothing followed yet">
            You follow a thread when you write in it, when someone answers you, or when you choose Follow.
          </Empty>
        )}
        <ul className="found-list">
          {list?.threads.map((thread) => (
            <FoundItem
              key={thread.message.id}
              found={thread}
              fresh={thread.unread > 0}
              note={
                <>
                  {repliesText(thread.message.replyCount)}{" "}
                  {thread.unread > 0 && <span className="count">{thread.unread} new</span>}
                </>
              }
              onOpen={() => openThread(thread.message)}
            />
          ))}
        </ul>
        {list?.hasMore && <ShowOlder query={THREADS} />}
      </div>
    </Panel>
  );
}
