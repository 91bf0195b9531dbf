/** How channels and conversations, with their unread counts, follow events. */
import type { Account, Channel, Conversation, Event } from "../../api/types";
import { insert, mapChanged, remove, replace, withField } from "./arrays";
import { isRenaming, updateAccount } from "./people";

export function updateChannels(channels: Channel[], event: Event, me: Account): Channel[] {
  switch (event.type) {
    case "channel.added": {
      const { unread, lastReadId } = event.channel;
      return insert(channels, { ...event.channel, unread: unread ?? 0, lastReadId: lastReadId ?? null });
    }
    case "channel.updated":
      return replace(channels, event.channel.id, ({ unread, lastReadId }) => ({
        ...event.channel,
        unread,
        lastReadId,
      }));
    case "channel.removed":
      return remove(channels, event.channelId);
    case "server.removed":
      return channels.filter((channel) => channel.serverId !== event.serverId);
    default: {
      const id = placeOf(event)?.channelId;
      return id ? replace(channels, id, (channel) => count(channel, event, me)) : channels;
    }
  }
}

export function updateConversations(conversations: Conversation[], event: Event, me: Account): Conversation[] {
  const toTop = (conversation: Conversation) => [conversation, ...remove(conversations, conversation.id)];
  if (event.type === "conversation.added") return toTop(event.conversation);
  if (isRenaming(event))
    return mapChanged(conversations, (each) => withField(each, "with", updateAccount(each.with, event)));
  const id = placeOf(event)?.conversationId;
  const conversation = id && conversations.find((candidate) => candidate.id === id);
  if (!conversation) return conversations;
  const counted = count(conversation, event, me);
  return event.type === "message.created" ? toTop(counted) : replace(conversations, id, () => counted);
}

function placeOf(event: Event) {
  if (event.type === "message.created" || event.type === "message.updated") return event.message;
  return event.type === "message.deleted" || event.type === "read.updated" ? event : null;
}

function count<F extends Channel | Conversation>(feed: F, event: Event, me: Account): F {
  const add = (step: number, messageId: number) =>
    messageId > (feed.lastReadId ?? 0) ? { ...feed, unread: feed.unread + step } : feed;
  switch (event.type) {
    case "read.updated":
      return { ...feed, unread: event.unread, lastReadId: event.lastReadId };
    case "message.created": {
      const { id, author, parentId, blocked } = event.message;
      if (parentId !== null || blocked) return feed;
      return author?.id === me.id ? { ...feed, unread: 0, lastReadId: id } : add(1, id);
    }
    case "message.updated":
      return event.counted ? add(-1, event.message.id) : feed;
    case "message.deleted":
      return event.counted ? add(-1, event.messageId) : feed;
    default:
      return feed;
  }
}
