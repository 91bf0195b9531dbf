import { MessagesSquare } from "lucide-react";
import { useLayoutEffect } from "react";
import type { Channel } from "../api/types";
import { hasJustActed, TOAST, useSetting } from "../app/actions";
import { useEntry } from "../app/hooks";
import { http } from "../app/http";
import { channelUrl, redirect, useRoute } from "../app/router";
import { displace } from "../app/view";
import { Composer } from "../messages/Composer";
import { ListPane } from "../messages/ListPane";
import { MessageRow } from "../messages/MessageRow";
import { useList } from "../messages/useList";
import { useThreadReading } from "../messages/useReading";
import type { Closable } from "../ui/Dialog";
import { Switch } from "../ui/Fields";
import { Waiting } from "../ui/States";
import { Panel } from "./Panel";

export function Thread({ channel, threadId, onClose }: Closable & { channel: Channel; threadId: number }) {
  const where = { serverId: channel.serverId, channelId: channel.id };
  const parent = useEntry({ kind: "message", ...where, messageId: threadId });
  const sought = useRoute((route) => route.messageId);
  const view = useList({ kind: "list", ...where, target: { parentId: threadId } }, sought);
  const follow = useEntry({ kind: "follow", ...where, messageId: threadId });
  const unread = useThreadReading(threadId, follow, view);

  const message = parent?.value;
  const gone = message
    ? message.channelId !== channel.id || message.parentId !== null
    : parent?.error?.transient === false;
  const url = channelUrl(channel);
  useLayoutEffect(() => {
    if (!gone) return;
    displace(hasJustActed() ? undefined : "That thread was deleted, or you can't see it any more.");
    redirect(url);
  }, [gone, url]);
  if (gone) return null;

  return (
    <Panel
      title="Thread"
      icon={MessagesSquare}
      className="thread"
      closeLabel="Close thread"
      onClose={onClose}
      tools={follow?.value && <FollowSwitch threadId={threadId} following={follow.value.following} />}
    >
      <div className="parent">
        {message ? (
          <MessageRow list="parent" message={message} canDelete={channel.canDelete} tabStop isParent />
        ) : (
          <Waiting entry={parent} rows={1} />
        )}
      </div>
      <ListPane label="Replies" view={view} channel={channel} unread={unread}>
        {view.entry?.value?.messages.length === 0 && <p className="hint first-reply">Nobody has answered yet.</p>}
      </ListPane>
      <Composer
        label="Reply"
        placeholder="Write in this thread"
        view={view}
        channel={channel}
        underAgent={message?.author?.kind === "agent"}
      />
    </Panel>
  );
}

function FollowSwitch({ threadId, following }: { threadId: number; following: boolean }) {
  const [on, change] = useSetting(TOAST, following, (wanted) =>
    http.send(wanted ? "PUT" : "DELETE", `/messages/${threadId}/follow`),
  );
  return <Switch label="Follow" on={on} onChange={change} />;
}
