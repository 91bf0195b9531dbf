/** Messages shown away from their place: search results, the inbox, followed threads and reports. */
import type { Event, Found, Inbox } from "../../api/types";
import { PAGE_SIZE } from "../queries";
import { mapChanged, remove, removeWhere, withField } from "./arrays";
import { isLost, updateMessage } from "./message";
import { updateAccount } from "./people";

export function updateAllFound<F extends Found>(all: F[], event: Event): F[] {
  const deletedId = event.type === "message.deleted" ? event.messageId : null;
  const kept = removeWhere(all, ({ message }) => message.id === deletedId || isLost(message, event));
  return mapChanged(kept, (found) => updateFound(found, event));
}

function updateFound<F extends Found>(found: F, event: Event): F {
  if (event.type === "server.updated" && event.serverId === found.message.serverId) {
    return { ...found, serverName: event.server.name };
  }
  if (event.type === "channel.updated" && event.channel.id === found.message.channelId) {
    return { ...found, channelName: event.channel.name };
  }
  const updated = withField(found, "message", updateMessage(found.message, event));
  return withField(updated, "with", updateAccount(found.with, event));
}

export function updateInbox(inbox: Inbox, event: Event): Inbox {
  const { notifications, unread } = inbox;
  switch (event.type) {
    case "notification.created": {
      const room = Math.max(PAGE_SIZE, notifications.length);
      return {
        notifications: [event.notification, ...notifications].slice(0, room),
        unread: unread + 1,
        hasMore: inbox.hasMore || notifications.length === room,
      };
    }
    case "notification.removed":
      return {
        ...inbox,
        notifications: remove(notifications, event.notificationId),
        unread: event.read ? unread : unread - 1,
      };
    case "notifications.read":
      return { ...inbox, notifications: notifications.map((one) => ({ ...one, read: true })), unread: 0 };
    default: {
      const changed = updateAllFound(notifications, event);
      if (changed === notifications) return inbox;
      const lost = notifications.filter(({ message, read }) => !read && isLost(message, event));
      return { ...inbox, notifications: changed, unread: unread - lost.length };
    }
  }
}
