import { PALETTE } from "../../api/text.json";
import type { Event, Message } from "../../api/types";
import { mapChanged, removeWhere, withField } from "./arrays";
import { isRenaming, updateAccount } from "./people";

/** The id of the existing message that an event changes, if any. */
export function changedMessageId(event: Event): number | null {
  if (event.type === "message.updated") return event.message.id;
  const changes = event.type === "thread.updated" || event.type === "reaction.changed" || event.type === "pin.changed";
  return changes ? event.messageId : null;
}

/** The id of the message that an event deletes or turns into a placeholder, if any. */
export function removedMessageId(event: Event): number | null {
  if (event.type === "message.deleted") return event.messageId;
  return event.type === "message.updated" && event.message.deleted ? event.message.id : null;
}

/** Whether the event takes away the server or channel that a message or a query belongs to. */
export function isLost(place: object, event: Event): boolean {
  if (event.type === "server.removed") return "serverId" in place && place.serverId === event.serverId;
  return event.type === "channel.removed" && "channelId" in place && place.channelId === event.channelId;
}

export function updateMessage(message: Message, event: Event): Message {
  if (isRenaming(event)) return withField(message, "author", updateAccount(message.author, event));
  if (changedMessageId(event) !== message.id) return message;
  switch (event.type) {
    case "message.updated": {
      // The event leaves out buttons and sources once there are none, so nothing that it could carry is kept.
      const { replyCount, reactions, pinned } = message;
      return {
        replyCount,
        ...event.message,
        ...(event.message.deleted ? { reactions: [], pinned: false } : { reactions, pinned }),
      };
    }
    case "pin.changed":
      return { ...message, pinned: event.pinned };
    case "thread.updated":
      return { ...message, replyCount: event.replyCount };
    case "reaction.changed": {
      const reactions = PALETTE.flatMap((emoji) => {
        const known = message.reactions.find((reaction) => reaction.emoji === emoji);
        if (emoji !== event.emoji) return known ?? [];
        return event.count ? { emoji, count: event.count, mine: event.mine ?? known?.mine ?? false } : [];
      });
      return { ...message, reactions };
    }
    default:
      return message;
  }
}

export function updatePins(pins: Message[], event: Event): Message[] {
  const updated = mapChanged(pins, (message) => updateMessage(message, event));
  return removeWhere(updated, ({ id, pinned }) => !pinned || id === removedMessageId(event));
}
