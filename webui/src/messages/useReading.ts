/** Marks the open feed read, and remembers what was unread when the person opened it. */
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Feed } from "../app/feed";
import { useSession, useStore, useTabVisible } from "../app/hooks";
import type { ListView } from "./useList";

const MARK_GAP_MS = 1000;

/** The ids between which the New divider belongs. */
export interface Unread {
  from: number;
  to: number;
}

export function useReading(feed: Feed, { query, entry, aim }: ListView): Unread | null {
  const session = useSession();
  const sentMark = session.marks.get(feed.id) ?? 0;
  const connected = useStore((state) => state.connection !== "down");
  const visible = useTabVisible();
  const list = entry?.value;
  const latest = list?.hasLater ? undefined : list?.messages.at(-1)?.id;
  const readTo = Math.max(feed.lastReadId ?? 0, sentMark);
  const behind = latest ? latest > readTo : list?.hasLater === true && feed.unread > 0;

  // This is undefined until the page for this visit has arrived. Marking read any sooner would hide what was unread.
  const [unread, setUnread] = useState<Unread | null>();
  const [wasVisible, setWasVisible] = useState(visible);
  const to = latest ?? Number.POSITIVE_INFINITY;
  if (unread === undefined && aim && list) {
    const from = list.firstUnreadId && Math.max(list.firstUnreadId, sentMark + 1);
    setUnread(from && from <= to ? { from, to } : null);
  }
  if (visible !== wasVisible) {
    setWasVisible(visible);
    if (visible && unread === null && feed.unread > 0) setUnread({ from: readTo + 1, to });
  }

  const markedAt = useRef(0);
  const mark = useEffectEvent(() => {
    if (!behind) return;
    markedAt.current = Date.now();
    session.markRead(feed.id, query.target, latest);
  });

  const due = behind && visible && connected && unread !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each newer message needs a mark of its own
  useEffect(() => {
    if (!due) return;
    const wait = markedAt.current + MARK_GAP_MS - Date.now();
    if (wait <= 0) return mark();
    const timer = setTimeout(mark, wait);
    return () => clearTimeout(timer);
  }, [due, latest, feed.unread]);

  useEffect(() => {
    // When the tab is hidden or the feed is closed, what was on screen is marked read at once.
    if (!visible) return;
    addEventListener("pagehide", mark);
    return () => {
      removeEventListener("pagehide", mark);
      mark();
    };
  }, [visible]);

  return unread ?? null;
}
