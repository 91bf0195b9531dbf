import { useEffect } from "react";
import { CHANNELS, CONVERSATIONS, INBOX } from "../store/queries";
import { type Feed, titleOf } from "./feed";
import { useData, useFeedShown } from "./hooks";

/**
 * Gives the unread count to show for a feed. The feed that is on screen shows 0, because it is being read and its
 * count would only flicker.
 */
export function useUnread(openId: number | undefined): (feed: Feed) => number {
  const shown = useFeedShown();
  return (feed) => (shown && feed.id === openId ? 0 : feed.unread);
}

/** Keeps the tab's title current, and returns the unread count that it shows. */
export function useTitle(open: Feed | undefined, serverName: string | undefined): number {
  const unreadIn = useUnread(open?.id);
  const feeds = [...(useData(CHANNELS) ?? []), ...(useData(CONVERSATIONS) ?? [])];
  const messages = feeds.reduce((sum, feed) => sum + unreadIn(feed), 0);
  // A mention in a thread is in the inbox without being an unread message.
  const count = Math.max(messages, useData(INBOX)?.unread ?? 0);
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
