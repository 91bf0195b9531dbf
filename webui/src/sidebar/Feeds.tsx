import { BellOff, ChevronDown, Plus } from "lucide-react";
import { type CSSProperties, Fragment, memo, useId } from "react";
import type { Channel, Conversation, Server } from "../api/types";
import { type Feed, isMuted, listOf, nameOf, urlOf } from "../app/feed";
import { useEntry } from "../app/hooks";
import { usePrefetch } from "../app/usePrefetch";
import { useUnread } from "../app/useTitle";
import { goTo } from "../app/view";
import { CreateChannel } from "../dialogs/channels";
import { NewMessage } from "../dialogs/NewMessage";
import { CHANNELS, CONVERSATIONS } from "../store/queries";
import { Count, DisplayNameOf, FeedIcon } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { Waiting } from "../ui/States";
import { byCategory, useFolding } from "./categories";

/** This many unread conversations stay in view however their list is scrolled. More would leave no room to scroll. */
const MAX_PINNED = 4;

export function ChannelList({ server, open }: { server: Server; open?: Channel }) {
  const entry = useEntry(CHANNELS);
  const unreadIn = useUnread(open?.id);
  const dialog = useDialog<"create">();
  const { isFolded, toggle } = useFolding(server.id);
  const categories = byCategory(entry?.value?.filter(({ serverId }) => serverId === server.id) ?? []);
  // Folding hides neither where the person is, nor where there is something to read.
  const staysInSight = (channel: Channel) => channel.id === open?.id || (channel.unread > 0 && !channel.muted);
  const manages = server.permissions.includes("manageChannels");
  return (
    <div className="feeds">
      <h3>Channels</h3>
      {manages && <IconButton icon={Plus} label="Create channel" onClick={() => dialog.show("create")} />}
      <nav aria-label="Channels">
        {!entry?.value && <Waiting rows={2} />}
        {categories.map(({ key, name, channels }) => (
          <Fragment key={key}>
            {name && (
              <button type="button" className="category" aria-expanded={!isFolded(key)} onClick={() => toggle(key)}>
                <ChevronDown aria-hidden />
                <bdi className="label">{name}</bdi>
                <span className="unseen"> category</span>
              </button>
            )}
            {(isFolded(key) ? channels.filter(staysInSight) : channels).map((feed) => (
              <FeedButton key={feed.id} feed={feed} current={feed.id === open?.id} unread={unreadIn(feed)} />
            ))}
          </Fragment>
        ))}
      </nav>
      {manages && dialog.open && <CreateChannel server={server} onClose={dialog.onClose} />}
    </div>
  );
}

export function ConversationList({ open }: { open?: Conversation }) {
  const conversations = useEntry(CONVERSATIONS)?.value;
  const unreadIn = useUnread(open?.id);
  const dialog = useDialog<"new">();
  const pinned = conversations?.filter(unreadIn).slice(0, MAX_PINNED) ?? [];
  return (
    <nav
      className="feeds"
      aria-label="Direct messages"
      style={{ "--rows": conversations?.length || 1 } as CSSProperties}
    >
      <h3>Direct messages</h3>
      <IconButton icon={Plus} label="New message" onClick={() => dialog.show("new")} />
      {conversations?.length === 0 && <p className="hint">No conversations yet.</p>}
      {conversations?.map((feed) => (
        <FeedButton
          key={feed.id}
          feed={feed}
          current={feed.id === open?.id}
          unread={unreadIn(feed)}
          pin={pinned.includes(feed) ? insetOf(pinned.indexOf(feed), pinned.length) : undefined}
        />
      ))}
      {dialog.open && <NewMessage onClose={dialog.onClose} />}
    </nav>
  );
}

const insetOf = (index: number, count: number) => `calc(${index} * var(--row)) calc(${count - 1 - index} * var(--row))`;

const FeedButton = memo(function FeedButton({
  feed,
  current,
  unread,
  pin,
}: {
  feed: Feed;
  current: boolean;
  unread: number;
  /** How far the row stays from the top and the bottom of its list. */
  pin?: string;
}) {
  const countId = useId();
  const prefetching = usePrefetch(current ? null : listOf(feed));
  return (
    <button
      type="button"
      className={isMuted(feed) ? "row muted" : unread ? "row unread" : "row"}
      aria-describedby={unread ? countId : undefined}
      style={pin ? { position: "sticky", insetBlock: pin } : undefined}
      aria-current={current || undefined}
      onClick={() => goTo(urlOf(feed))}
      {...prefetching}
    >
      <FeedIcon feed={feed} />
      <span className="label">
        {nameOf(feed)}
        <DisplayNameOf feed={feed} />
      </span>
      {isMuted(feed) && <BellOff className="bell" aria-hidden />}
      {unread > 0 && " "}
      <Count id={countId} value={unread} />
    </button>
  );
});
