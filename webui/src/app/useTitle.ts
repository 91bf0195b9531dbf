import { useEffect } from "react";
import { CHANNELS, CONVERSATIONS, INBOX } from "../store/queries";
import { useData, useTabVisible } from "./hooks";
import { type Place, titleOf } from "./place";

/** A place's unread count as shown: what is open in a visible tab is being read, and its count would only flicker. */
export function useUnread(openId: number | undefined): (place: Place) => number {
  const visible = useTabVisible();
  return (place) => (visible && place.id === openId ? 0 : place.unread);
}

/** Returns the count that the title shows. */
export function useTitle(open: Place | undefined, serverName: string | undefined): number {
  const unreadIn = useUnread(open?.id);
  const places = [...(useData(CHANNELS) ?? []), ...(useData(CONVERSATIONS) ?? [])];
  const messages = places.reduce((sum, place) => sum + unreadIn(place), 0);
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
