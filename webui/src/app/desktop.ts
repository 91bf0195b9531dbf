/** Opt-in desktop notifications, for mentions, direct messages and replies in followed threads. */
import { create } from "zustand";
import { Refusal } from "../api/http";
import type { Event, Message } from "../api/types";
import { mentions } from "../messages/text";
import { CHANNELS, SERVERS, THREADS } from "../store/queries";
import { dataOf, type State } from "../store/state";
import { follows } from "../store/updates/threads";
import { fullName } from "../ui/Avatar";
import { messageUrl, navigate } from "./router";
import { readStored, writeStored } from "./storage";

const KEY = "hearth:desktop-notifications";

const permitted = () => "Notification" in window && Notification.permission === "granted";

export const useDesktopNotifications = create(() => false);

export const loadDesktopNotifications = () => useDesktopNotifications.setState(readStored(KEY) === "on" && permitted());

export async function setDesktopNotifications(wanted: boolean): Promise<void> {
  if (wanted && "Notification" in window) await Notification.requestPermission();
  if (wanted && !permitted()) {
    throw new Refusal("This browser doesn't allow notifications from Hearth; allow them in its site settings.");
  }
  writeStored(KEY, wanted ? "on" : "off");
  useDesktopNotifications.setState(wanted);
}

export function notifyOnDesktop(event: Event, state: State): void {
  if (!useDesktopNotifications.getState()) return;
  if (event.type === "notification.created") {
    const { message, channelName, serverName } = event.notification;
    show(message, ` in #${channelName} (${serverName})`);
  }
  if (event.type !== "message.created" || event.message.author?.id === state.me.id) return;
  const { message } = event;
  const threads = dataOf(state, THREADS);
  if (message.conversationId) show(message, "");
  // A reply that mentions the person has a notification of its own.
  else if (message.parentId && threads && follows(threads, message.parentId) && !mentions(message, state.me)) {
    const channel = dataOf(state, CHANNELS)?.find(({ id }) => id === message.channelId);
    const server = dataOf(state, SERVERS)?.find(({ id }) => id === message.serverId);
    show(message, ` replied in #${channel?.name} (${server?.name})`);
  }
}

function show(message: Message, where: string): void {
  const listId = message.parentId ?? message.channelId ?? message.conversationId;
  const watching = !document.hidden && location.pathname.includes(`/${listId}`);
  if (!message.author || (watching && document.hasFocus())) return;
  try {
    // With the same tag, several tabs show only one notification between them.
    const options = { body: message.body, tag: String(message.id), icon: "/favicon.svg" };
    new Notification(fullName(message.author) + where, options).onclick = () => {
      window.focus();
      navigate(messageUrl(message));
    };
  } catch {
    // Phones grant the permission, yet show notifications only from a service worker.
  }
}
