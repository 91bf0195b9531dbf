/** Marks the open feed or thread read, and remembers what was unread when the person opened it. */

import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Follow } from "../api/types";
import type { Feed } from "../app/feed";
import { useFeedShown, useSession, useStore, useTabVisible } from "../app/hooks";
import { CHANNELS, CONVERSATIONS } from "../store/queries";
import { type Entry, entryOf } from "../store/state";
import type { ListView } from "./useList";

const MARK_GAP_MS = 1000;
const ALL_READ: Omit<Follow, "following"> = { unread: 0, lastReadId: Number.POSITIVE_INFINITY };

/** The ids between which the New divider belongs, and how many messages are new. */
export interface Unread {
  from: number;
  to: number;
  count: number;
}

type ReadState = Pick<Feed, "id" | "unread" | "lastReadId">;

export function useFeedReading(feed: Feed, view: ListView): Unread | null {
  const counting = useStore((state) => [CHANNELS, CONVERSATIONS].some((feeds) => entryOf(state, feeds)?.fetch));
  return useReading(feed, view, useFeedShown(), counting);
}

/** Only a thread that the person follows has unread replies. In any other, everything counts as read. */
export function useThreadReading(id: number, follow: Entry<"follow"> | undefined, view: ListView): Unread | null {
  const state = follow?.value?.following ? follow.value : ALL_READ;
  return useReading({ id, ...state }, view, useTabVisible(), !follow?.value || follow.fetch !== undefined);
}

/** `counting` says that the read state is being fetched. */
function useReading(
  read: ReadState,
  { query, entry, aim }: ListView,
  visible: boolean,
  counting: boolean,
): Unread | null {
  const session = useSession();
  const sentMark = session.marks.get(read.id) ?? 0;
  const connected = useStore((state) => state.connection !== "down");
  const list = entry?.value;
  const latest = list?.hasLater ? undefined : list?.messages.at(-1)?.id;
  const readTo = Math.max(read.lastReadId ?? 0, sentMark);
  const behind = latest ? latest > readTo : list?.hasLater === true && read.unread > 0;

  // This is undefined until the page for this visit has arrived. Marking read any sooner would hide what was unread.
  const [unread, setUnread] = useState<Unread | null>();
  // The person is away until they can see the list and it has caught up. What arrives meanwhile is new to them.
  const [away, setAway] = useState(true);
  const present = visible && connected;
  if (!present && !away) setAway(true);
  if (present && away && aim && list && !entry.fetch && !counting) {
    setAway(false);
    const to = latest ?? Number.POSITIVE_INFINITY;
    const firstOnOpening = unread === undefined ? list.firstUnreadId : null;
    const from = firstOnOpening ? Math.max(firstOnOpening, sentMark + 1) : read.unread > 0 && readTo + 1;
    if (!from || from > to) setUnread(unread ?? null);
    else setUnread({ from: unread?.from ?? from, to, count: (unread?.count ?? 0) + read.unread });
  }

  const markedAt = useRef(0);
  const mark = useEffectEvent(() => {
    if (!behind || unread === undefined) return;
    markedAt.current = Date.now();
    session.markRead(read.id, query.target, latest);
  });

  const due = behind && !away;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each newer message needs a mark of its own
  useEffect(() => {
    if (!due) return;
    const wait = markedAt.current + MARK_GAP_MS - Date.now();
    if (wait <= 0) return mark();
    const timer = setTimeout(mark, wait);
    return () => clearTimeout(timer);
  }, [due, latest, read.unread]);

  useEffect(() => {
    // When the list is hidden or closed, what was on screen is marked read at once.
    if (!visible) return;
    addEventListener("pagehide", mark);
    return () => {
      removeEventListener("pagehide", mark);
      mark();
    };
  }, [visible]);

  return unread ?? null;
}
