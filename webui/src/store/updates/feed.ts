import type { Event, Message, Target } from "../../api/types";
import { type Feed, PAGE_SIZE } from "../queries";
import { remove, replace } from "./lists";
import { changedMessageId, updateMessage } from "./message";

/** How many live messages a feed takes on top of those that were fetched. */
export const LIVE_ROOM = 400;

type Place = Pick<Message, "channelId" | "conversationId" | "parentId">;

function isIn(place: Place, target: Target): boolean {
  if ("parentId" in target) return place.parentId === target.parentId;
  if (place.parentId !== null) return false;
  return "channelId" in target ? place.channelId === target.channelId : place.conversationId === target.conversationId;
}

export function updateFeed(feed: Feed, event: Event, target: Target): Feed {
  const place = "message" in event ? event.message : "messageId" in event ? event : null;
  if (!place || !isIn(place, target)) return feed;
  if (event.type === "message.created") return append(feed, event.message);
  const messages =
    event.type === "message.deleted"
      ? remove(feed.messages, event.messageId)
      : replace(feed.messages, changedMessageId(event), (message) => updateMessage(message, event));
  return messages === feed.messages ? feed : { ...feed, messages };
}

function append(feed: Feed, message: Message): Feed {
  // Ids rise in the order that messages arrive, so a lower one has come with a page already.
  if (feed.hasLater || message.id <= (feed.messages.at(-1)?.id ?? 0)) return feed;
  if (feed.messages.length < feed.room) return { ...feed, messages: [...feed.messages, message] };
  if (feed.held) return { ...feed, hasLater: true };
  return { ...feed, messages: [...feed.messages.slice(1), message], hasEarlier: true };
}

/** Joins a page to one end of a feed. */
export function extendFeed(feed: Feed, page: Feed, end: "earlier" | "later"): Feed {
  const known = new Set(feed.messages.map(({ id }) => id));
  const added = page.messages.filter(({ id }) => !known.has(id));
  const joined =
    end === "earlier"
      ? { messages: [...added, ...feed.messages], hasEarlier: page.hasEarlier }
      : { messages: [...feed.messages, ...added], hasLater: page.hasLater };
  return { ...feed, ...joined, firstUnreadId: page.firstUnreadId, room: joined.messages.length + LIVE_ROOM };
}

/** What is kept of a feed that nobody is looking at: enough to show at once on return. */
export function shelveFeed(feed: Feed): Feed {
  const hasEarlier = feed.hasEarlier || feed.messages.length > PAGE_SIZE;
  return { ...feed, messages: feed.messages.slice(-PAGE_SIZE), hasEarlier, room: PAGE_SIZE, held: false };
}
