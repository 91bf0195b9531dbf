import type { Event, Message, Place, Target } from "../../api/types";
import { type MessageList, PAGE_SIZE } from "../queries";
import { mapChanged, remove, replace, withField } from "./arrays";
import { changedMessageId, updateMessage } from "./message";
import { isRenaming } from "./people";

/** How many live messages a list keeps in addition to those that were fetched. */
export const LIVE_ROOM = 400;

function isIn(place: Place, target: Target): boolean {
  if ("parentId" in target) return place.parentId === target.parentId;
  if (place.parentId !== null) return false;
  return "channelId" in target ? place.channelId === target.channelId : place.conversationId === target.conversationId;
}

export function updateList(list: MessageList, event: Event, target: Target): MessageList {
  if (isRenaming(event))
    return withField(
      list,
      "messages",
      mapChanged(list.messages, (message) => updateMessage(message, event)),
    );
  const place = "message" in event ? event.message : "messageId" in event ? event : null;
  if (!place || !isIn(place, target)) return list;
  if (event.type === "message.created") return append(list, event.message);
  const messages =
    event.type === "message.deleted"
      ? remove(list.messages, event.messageId)
      : replace(list.messages, changedMessageId(event), (message) => updateMessage(message, event));
  return withField(list, "messages", messages);
}

function append(list: MessageList, message: Message): MessageList {
  // Ids rise in the order that messages arrive, so a message with a lower id has already come in a page.
  if (list.hasLater || message.id <= (list.messages.at(-1)?.id ?? 0)) return list;
  if (list.messages.length < list.room) return { ...list, messages: [...list.messages, message] };
  if (list.held) return { ...list, hasLater: true };
  return { ...list, messages: [...list.messages.slice(1), message], hasEarlier: true };
}

/** Joins a page to one end of a list. */
export function extendList(list: MessageList, page: MessageList, end: "earlier" | "later"): MessageList {
  const known = new Set(list.messages.map(({ id }) => id));
  const added = page.messages.filter(({ id }) => !known.has(id));
  const joined =
    end === "earlier"
      ? { messages: [...added, ...list.messages], hasEarlier: page.hasEarlier }
      : { messages: [...list.messages, ...added], hasLater: page.hasLater };
  return { ...list, ...joined, firstUnreadId: page.firstUnreadId, room: joined.messages.length + LIVE_ROOM };
}

/** Trims a list that nobody is watching to its last page, which is enough to show at once when the person returns. */
export function shelveList(list: MessageList): MessageList {
  const hasEarlier = list.hasEarlier || list.messages.length > PAGE_SIZE;
  return { ...list, messages: list.messages.slice(-PAGE_SIZE), hasEarlier, room: PAGE_SIZE, held: false };
}
