/** What is open on screen without being part of the URL. */
import { create } from "zustand";
import { navigate } from "./router";

export type Panel = { kind: "inbox" } | { kind: "search"; text: string } | { kind: "members" };

interface View {
  panel: Panel | null;
  /** On a narrow screen, the lists slide over the conversation. */
  drawer: boolean;
  /** One refusal shows at a time, beside whatever `owner` names. */
  alert: { owner: string; text: string } | null;
  /** The row whose message is being edited. */
  editing: string | null;
}

const AT_REST: View = { panel: null, drawer: false, alert: null, editing: null };

export const useView = create(() => AT_REST);

export const resetView = () => useView.setState(AT_REST);
export const showPanel = (panel: Panel | null) => useView.setState({ panel, drawer: false });
export const showDrawer = (drawer: boolean) => useView.setState({ drawer });
export const setEditing = (editing: string | null) => useView.setState({ editing });
export const showAlert = (owner: string, text: string) => useView.setState({ alert: { owner, text } });

/** Without an owner, whichever alert shows. */
export function clearAlert(owner?: string): void {
  const { alert } = useView.getState();
  if (alert && (!owner || alert.owner === owner)) useView.setState({ alert: null });
}

/** Goes somewhere afresh. */
export function goTo(url: string): void {
  resetView();
  navigate(url);
}
