/** Shows a list's messages in a scrolling pane. */

import { ArrowDown } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Drafts } from "../agents/Drafts";
import type { Channel } from "../api/types";
import { useMe, useSession } from "../app/hooks";
import type { MessageList } from "../store/queries";
import { Button } from "../ui/Button";
import { Waiting } from "../ui/States";
import { type Chunk, toChunks } from "./chunks";
import { rowId } from "./MessageRow";
import { NewBar } from "./NewBar";
import { Outbox } from "./Outbox";
import { Rows } from "./Rows";
import { Scroller } from "./scroller";
import { useArrivals } from "./useArrivals";
import type { ListView } from "./useList";
import type { Unread } from "./useReading";

/** In a list with more messages than this, chunks that are far off screen are not drawn. */
const MAX_FULLY_DRAWN = 500;

interface Props {
  label: "Messages" | "Replies";
  view: ListView;
  channel?: Channel;
  unread?: Unread | null;
  /** These are shown above the list's very first message. */
  children?: ReactNode;
}

export function ListPane({ label, view, channel, unread, children }: Props) {
  const { loader, store } = useSession();
  const me = useMe();
  const { query, path, entry, aim } = view;
  const list = entry?.value;
  const viewport = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const scroller = useRef<Scroller>(null);
  const [atEnd, setAtEnd] = useState(true);
  const chunks = useChunks(list);
  const inThePast = list !== undefined && (!atEnd || list.hasLater);
  const arrived = useArrivals(query, inThePast);
  const arrivedId = useId();

  const moved = useEffectEvent((nowAtEnd: boolean) => {
    setAtEnd(nowAtEnd);
    if (!list) return;
    const held = !nowAtEnd || list.hasLater;
    if (held !== list.held) store.dispatch({ type: "held", path, held });
    if (nowAtEnd && list.hasLater && !entry.fetch && !entry.error) void loader.load(query, "later");
  });
  useLayoutEffect(() => {
    if (!viewport.current || !content.current) return;
    scroller.current = new Scroller(viewport.current, content.current, moved);
    return () => scroller.current?.dispose();
  }, []);
  useLayoutEffect(() => scroller.current?.settle(list?.hasLater), [list]);

  const aimed = useEffectEvent((at: number | "end") => {
    // If the sought message has been deleted, the next one is shown instead.
    const message = at === "end" ? undefined : list?.messages.find(({ id }) => id >= at);
    const row = message && document.getElementById(rowId(path, message.id));
    if (row) scroller.current?.toElement(row);
    else scroller.current?.toEnd();
    // The focus follows a jump, unless the person is in a dialog or has begun to type.
    const busy = document.activeElement?.matches("[role=dialog] *, textarea:not(:placeholder-shown)");
    if (row && !busy) row.focus({ preventScroll: true });
  });
  useLayoutEffect(() => void (aim?.at && aimed(aim.at)), [aim]);

  const dividerId = list && unread ? firstUnread(list, unread, me.id) : undefined;
  const within = (chunk: Chunk, id: unknown) => chunk.messages.find((message) => message.id === id)?.id;
  return (
    <div className="log-frame">
      {unread && unread.count > 0 && <NewBar path={path} unread={unread} />}
      <div
        ref={viewport}
        className="log"
        role="log"
        aria-label={label}
        aria-busy={!list || entry?.fetch?.part === "earlier"}
        onKeyDown={moveFocus}
      >
        <div ref={content} className="log-content">
          {!list && <Waiting entry={entry} rows={6} />}
          {list && !list.hasEarlier && children}
          {list?.hasEarlier && (
            <div className="log-more">
              <Button onClick={() => entry?.fetch?.part !== "earlier" && loader.load(query, "earlier")}>
                {label === "Messages" ? "Load earlier messages" : "Load earlier replies"}
              </Button>
            </div>
          )}
          {chunks.map((chunk, index) => (
            <Rows
              key={chunk.key}
              list={path}
              messages={chunk.messages}
              previousTime={chunks[index - 1]?.messages.at(-1)?.createdAt}
              dividerId={dividerId && within(chunk, dividerId)}
              soughtId={aim?.at && aim.at !== "end" ? within(chunk, aim.at) : undefined}
              long={(list?.messages.length ?? 0) > MAX_FULLY_DRAWN}
              last={index === chunks.length - 1}
              canDelete={channel?.canDelete ?? false}
            />
          ))}
          {list && !list.hasLater && (
            <>
              <Outbox view={view} list={list} />
              <Drafts target={query.target} previousTime={list.messages.at(-1)?.createdAt} />
            </>
          )}
        </div>
      </div>
      {list && entry?.error && <p className="log-note">{entry.error.message}</p>}
      {inThePast && (
        <button type="button" className="to-present" aria-describedby={arrivedId} onClick={view.toPresent}>
          <span id={arrivedId} className="count" aria-hidden>
            {arrived > 0 && `${arrived} new`}
          </span>
          Jump to present <ArrowDown aria-hidden />
        </button>
      )}
    </div>
  );
}

function useChunks(list: MessageList | undefined): Chunk[] {
  const previous = useRef<Chunk[]>([]);
  previous.current = useMemo(() => toChunks(list?.messages ?? [], previous.current), [list?.messages]);
  return previous.current;
}

/**
 * Finds the first message that was unread on opening and is still shown as someone else's. It finds none while the
 * start of the unread range isn't loaded.
 */
function firstUnread({ messages, hasEarlier }: MessageList, { from, to }: Unread, myId: number): number | undefined {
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
