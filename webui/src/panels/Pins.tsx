import { Pin, PinOff } from "lucide-react";
import { type Feed, isChannel } from "../app/feed";
import { useEntry } from "../app/hooks";
import { showPanel } from "../app/view";
import { setPinned } from "../messages/MessageActions";
import { IconButton } from "../ui/Button";
import { Empty, Waiting } from "../ui/States";
import { FoundItem, openBeside } from "./FoundItem";
import { Panel } from "./Panel";

export function Pins({ feed, covers }: { feed: Feed; covers: boolean }) {
  const channel = isChannel(feed) ? feed : undefined;
  const entry = useEntry({
    kind: "pins",
    ...(channel ? { serverId: channel.serverId, channelId: channel.id } : { conversationId: feed.id }),
  });
  const where = { serverName: null, channelName: channel?.name ?? null, with: isChannel(feed) ? null : feed.with };
  const mayPin = channel?.canDelete ?? true;
  return (
    <Panel title="Pins" icon={Pin} onClose={() => showPanel(null)} takesFocus>
      <div className="panel-body">
        {!entry?.value && <Waiting entry={entry} />}
        {entry?.value?.length === 0 && (
          <Empty icon={Pin} title="Nothing is pinned">
            {mayPin
              ? "Pin a message from its More actions menu."
              : "What the moderators pin here shows up in this list."}
          </Empty>
        )}
        <ul className="found-list">
          {entry?.value?.map((message) => (
            <FoundItem key={message.id} found={{ message, ...where }} onOpen={() => openBeside(message, covers)}>
              {mayPin && <IconButton icon={PinOff} label="Unpin" onClick={() => setPinned(message, false)} />}
            </FoundItem>
          ))}
        </ul>
      </div>
    </Panel>
  );
}
