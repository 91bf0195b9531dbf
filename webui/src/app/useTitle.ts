import { useEffect } from "react";
import { CHANNELS, CONVERSATIONS, INBOX, THREADS } from "../store/queries";
import { loadedThread } from "../store/updates/threads";
import { type Feed, isMuted, titleOf } from "./feed";
import { useData, useFeedShown, useTabVisible } from "./hooks";
import { useRoute } from "./router";
import { useView } from "./view";

/**
 * Gives the unread count to show for a feed. The feed that is on screen shows 0, because it is being read and its
 * count would only flicker.
 */
export function useUnread(openId: number | undefined): (feed: Feed) => number {
  const shown = useFeedShown();
  return (feed) => (shown && feed.id === openId ? 0 : feed.unread);
}

/** How many followed threads have unread replies. The one on screen is left out, as the open feed is. */
export function useUnreadThreads(): number {
  const list = useData(THREADS);
  const openId = useRoute((route) => route.threadId);
  const replaced = useView((view) => view.panel !== null);
  const shown = useTabVisible() && !replaced;
  return list ? list.unread - (shown && loadedThread(list, openId)?.unread ? 1 : 0) : 0;
}

/** Keeps the tab's title current, and returns the unread count that it shows. */
export function useTitle(open: Feed | undefined, serverName: string | undefined): number {
  const unreadIn = useUnread(open?.id);
  const feeds = [...(useData(CHANNELS) ?? []), ...(useData(CONVERSATIONS) ?? [])];
  const messages = feeds.reduce((sum, feed) => sum + (isMuted(feed) ? 0 : unreadIn(feed)), 0);
  // A reply is no unread message, and one that mentions the person is both in the inbox and in a thread.
  const count = Math.max(messages, useData(INBOX)?.unread ?? 0, useUnreadThreads());
  const title =
    (count ? `(${count}) ` : "") + [open && titleOf(open), serverName, "Hearth"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
    return () => {
      document.title = "Hearth";
    };
  }, [title]);
  return count;
}
