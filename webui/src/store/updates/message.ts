import { PALETTE } from "../../api/text.json";
import type { Event, Message } from "../../api/types";

/** The id of the existing message that an event changes, if any. */
export function changedMessageId(event: Event): number | null {
  if (event.type === "message.updated") return event.message.id;
  return event.type === "thread.updated" || event.type === "reaction.changed" ? event.messageId : null;
}

export function updateMessage(message: Message, event: Event): Message {
  if (changedMessageId(event) !== message.id) return message;
  switch (event.type) {
    case "message.updated":
      return { ...message, ...event.message, reactions: event.message.deleted ? [] : message.reactions };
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
