/** What is open on screen without being part of the URL. */
import { create } from "zustand";
import type { Account, Message } from "../api/types";
import { navigate } from "./router";

export type OpenPanel =
  | { kind: "inbox" | "threads" | "members" }
  | { kind: "search"; text: string; byWords?: boolean }
  /** `of` is the id of the feed or server that it belongs to. */
  | { kind: "pins" | "reports" | "audit"; of: number };

/** These dialogs outlive the row that opened them, which a ban itself takes away. */
export type Moderation =
  | { kind: "ban" | "timeout"; serverId: number; account: Account }
  | { kind: "report"; serverId: number; message: Message };

interface View {
  panel: OpenPanel | null;
  /** Whether the navigation has slid over the messages, as it does on a narrow screen. */
  drawer: boolean;
  /** One refusal shows at a time. `owner` names the form or control that it appears beside. */
  alert: { owner: string; text: string } | null;
  /** Why the person isn't where they were, or where they asked to go. */
  notice: { text?: string; takesFocus?: boolean } | null;
  /** The row whose editor the person last opened. */
  editing: string | null;
  moderation: Moderation | null;
  /** Says that an action worked, when nothing else on screen would show it. */
  confirmation: string | null;
}

const AT_REST: View = {
  panel: null,
  drawer: false,
  alert: null,
  notice: null,
  editing: null,
  moderation: null,
  confirmation: null,
};

export const useView = create(() => AT_REST);

/** Whether the drawer or a panel lies over the feed. The Shell, which lays them out, keeps this current. */
export const useFeedCovered = create(() => false);

export const resetView = () => useView.setState(AT_REST);
export const showPanel = (panel: OpenPanel | null) => useView.setState({ panel, drawer: false });
export const showDrawer = (drawer: boolean) => useView.setState({ drawer });
export const setEditing = (editing: string | null) => useView.setState({ editing });
export const moderate = (moderation: Moderation | null) => useView.setState({ moderation });
export const showConfirmation = (confirmation: string | null) => useView.setState({ confirmation });
export const showAlert = (owner: string, text: string) => useView.setState({ alert: { owner, text } });
export const showNotice = (text: string) => useView.setState({ notice: { text } });
export const clearNotice = () => useView.setState({ notice: null });

/**
 * Call this on any move that the person didn't make. They may be in the middle of a sentence, so the notice takes the
 * focus before a composer can, unless the box that they are typing in is still there.
 */
export function displace(text: string | undefined): void {
  const takesFocus = !document.activeElement?.matches("textarea, input:not([type=checkbox]), [role=dialog] *");
  useView.setState({ notice: { text, takesFocus } });
}

/** Clears `owner`'s alert or, if no owner is given, any alert. */
export function clearAlert(owner?: string): void {
  const { alert } = useView.getState();
  if (alert && (!owner || alert.owner === owner)) useView.setState({ alert: null });
}

/** Navigates to the URL, first closing any panel, drawer, alert, notice or unchanged editor. */
export function goTo(url: string): void {
  resetView();
  navigate(url);
}
