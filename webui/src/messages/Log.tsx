/** A feed's messages, in a scrolling log. */
import { ArrowDown } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Channel } from "../api/types";
import { useMe, useSession } from "../app/hooks";
import type { Feed } from "../store/queries";
import { Button } from "../ui/Button";
import { Waiting } from "../ui/States";
import { type Block, toBlocks } from "./blocks";
import { rowId } from "./MessageRow";
import { Outbox } from "./Outbox";
import { Rows } from "./Rows";
import { Scroller } from "./scroller";
import type { FeedView } from "./useFeed";
import type { Unread } from "./useReading";

/** From this many messages on, blocks far off screen are not drawn. */
const LONG = 500;

interface Props {
  label: "Messages" | "Replies";
  view: FeedView;
  channel?: Channel;
  unread?: Unread | null;
  /** Shown above the first message of all. */
  children?: ReactNode;
}

export function Log({ label, view, channel, unread, children }: Props) {
  const { loader, store } = useSession();
  const me = useMe();
  const { query, path, entry, aim } = view;
  const feed = entry?.value;
  const viewport = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller>(null);
  const [atEnd, setAtEnd] = useState(true);
  const blocks = useBlocks(feed);

  const moved = useEffectEvent((nowAtEnd: boolean) => {
    setAtEnd(nowAtEnd);
    if (!feed) return;
    const held = !nowAtEnd || feed.hasLater;
    if (held !== feed.held) store.dispatch({ type: "held", path, held });
    if (nowAtEnd && feed.hasLater && !entry.fetch && !entry.error) void loader.load(query, "later");
  });
  useLayoutEffect(() => {
    if (!viewport.current || !content.current) return;
    scroller.current = new Scroller(viewport.current, content.current, moved);
    return () => scroller.current?.dispose();
  }, []);
  useLayoutEffect(() => scroller.current?.settle(feed?.hasLater), [feed]);

  const aimed = useEffectEvent((at: number | "end") => {
    // If that message has been deleted, its neighbour will do.
    const message = at === "end" ? undefined : feed?.messages.find(({ id }) => id >= at);
    const row = message && document.getElementById(rowId(path, message.id));
    if (row) scroller.current?.toElement(row);
    else scroller.current?.toEnd();
  });
  useLayoutEffect(() => void (aim?.at && aimed(aim.at)), [aim]);

  const dividerId = feed && unread ? firstUnread(feed, unread, me.id) : undefined;
  const within = (block: Block, id: unknown) => block.messages.find((message) => message.id === id)?.id;
  return (
    <div className="log-frame">
      <div
        ref={viewport}
        className="log"
        role="log"
        aria-label={label}
        aria-busy={!feed || entry?.fetch?.part === "earlier"}
        onKeyDown={moveFocus}
      >
        <div ref={content} className="log-content">
          {!feed && <Waiting entry={entry} rows={6} />}
          {feed && !feed.hasEarlier && children}
          {feed?.hasEarlier && (
            <div className="log-more">
              <Button onClick={() => entry?.fetch?.part !== "earlier" && loader.load(query, "earlier")}>
                {label === "Messages" ? "Load earlier messages" : "Load earlier replies"}
              </Button>
            </div>
          )}
          {blocks.map((block, index) => (
            <Rows
              key={block.key}
              feed={path}
              messages={block.messages}
              previousTime={blocks[index - 1]?.messages.at(-1)?.createdAt}
              dividerId={dividerId && within(block, dividerId)}
              soughtId={aim?.at && aim.at !== "end" ? within(block, aim.at) : undefined}
              long={(feed?.messages.length ?? 0) > LONG}
              last={index === blocks.length - 1}
              canDelete={channel?.canDelete ?? false}
            />
          ))}
          {feed && !feed.hasLater && <Outbox view={view} feed={feed} />}
        </div>
      </div>
      {feed && entry?.error && <p className="log-note">{entry.error.message}</p>}
      {feed && (!atEnd || feed.hasLater) && (
        <button type="button" className="to-present" onClick={view.toPresent}>
          Jump to present <ArrowDown aria-hidden />
        </button>
      )}
    </div>
  );
}

function useBlocks(feed: Feed | undefined): Block[] {
  const previous = useRef<Block[]>([]);
  previous.current = useMemo(() => toBlocks(feed?.messages ?? [], previous.current), [feed?.messages]);
  return previous.current;
}

/** Of what was unread on opening, the first message that still counts; none while that one isn't loaded. */
function firstUnread({ messages, hasEarlier }: Feed, { from, to }: Unread, myId: number): number | undefined {
  if (hasEarlier && (messages[0]?.id ?? 0) > from) return;
  return messages.find(({ id, author }) => id >= from && id <= to && author && author.id !== myId)?.id;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const rows = step ? [...event.currentTarget.querySelectorAll("article")] : [];
  const index = rows.indexOf(event.target as HTMLElement);
  if (!step || index < 0) return;
  event.preventDefault();
  rows[index + step]?.focus();
}
