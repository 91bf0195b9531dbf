/** Marks the open place read, and remembers what was unread when the person came to it. */
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useSession, useStore, useTabVisible } from "../app/hooks";
import type { Place } from "../app/place";
import type { FeedView } from "./useFeed";

const MARK_GAP_MS = 1000;

/** The ids between which the New divider belongs. */
export interface Unread {
  from: number;
  to: number;
}

export function useReading(place: Place, { query, entry, aim }: FeedView): Unread | null {
  const session = useSession();
  const sentMark = session.marks.get(place.id) ?? 0;
  const connected = useStore((state) => state.link !== "down");
  const visible = useTabVisible();
  const feed = entry?.value;
  const latest = feed?.hasLater ? undefined : feed?.messages.at(-1)?.id;
  const readTo = Math.max(place.lastReadId ?? 0, sentMark);
  const behind = latest ? latest > readTo : feed?.hasLater === true && place.unread > 0;

  // Undefined until this visit's page has come, since marking any sooner would hide what was unread.
  const [unread, setUnread] = useState<Unread | null>();
  const [wasVisible, setWasVisible] = useState(visible);
  const to = latest ?? Number.POSITIVE_INFINITY;
  if (unread === undefined && aim && feed) {
    const from = feed.firstUnreadId && Math.max(feed.firstUnreadId, sentMark + 1);
    setUnread(from && from <= to ? { from, to } : null);
  }
  if (visible !== wasVisible) {
    setWasVisible(visible);
    if (visible && unread === null && place.unread > 0) setUnread({ from: readTo + 1, to });
  }

  const markedAt = useRef(0);
  const mark = useEffectEvent(() => {
    if (!behind) return;
    markedAt.current = Date.now();
    session.markRead(place.id, query.target, latest);
  });

  const due = behind && visible && connected && unread !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each newer message needs a mark of its own
  useEffect(() => {
    if (!due) return;
    const wait = markedAt.current + MARK_GAP_MS - Date.now();
    if (wait <= 0) return mark();
    const timer = setTimeout(mark, wait);
    return () => clearTimeout(timer);
  }, [due, latest, place.unread]);

  useEffect(() => {
    // What was on screen until the tab was hidden has been read.
    if (!visible) return;
    addEventListener("pagehide", mark);
    return () => {
      removeEventListener("pagehide", mark);
      mark();
    };
  }, [visible]);

  return unread ?? null;
}
