/** Opt-in desktop notifications, for mentions and direct messages. */
import { create } from "zustand";
import { Refusal } from "../api/http";
import type { Account, Event, Message } from "../api/types";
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

export function notifyOnDesktop(event: Event, me: Account): void {
  if (!useDesktopNotifications.getState()) return;
  if (event.type === "notification.created") {
    const { message, channelName, serverName } = event.notification;
    show(message, ` in #${channelName} (${serverName})`);
  } else if (event.type === "message.created" && event.message.conversationId && event.message.author?.id !== me.id) {
    show(event.message, "");
  }
}

function show(message: Message, where: string): void {
  const watching = !document.hidden && location.pathname.includes(`/${message.channelId ?? message.conversationId}`);
  if (!message.author || (watching && document.hasFocus())) return;
  try {
    // With the same tag, several tabs show only one notification between them.
    const options = { body: message.body, tag: String(message.id), icon: "/favicon.svg" };
    new Notification(message.author.username + where, options).onclick = () => {
      window.focus();
      navigate(messageUrl(message));
    };
  } catch {
    // Phones grant the permission, yet show notifications only from a service worker.
  }
}
