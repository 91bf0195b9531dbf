import { asRefusal } from "../api/http";
import { clearAlert, showAlert } from "../app/view";
import type { Session } from "../store/session";
import type { ListView } from "./useList";

/** Sends a message to a list. A refusal shows at that list's composer. */
export async function send(session: Session, view: ListView, body: string, nonce: string): Promise<void> {
  clearAlert();
  view.toPresent();
  try {
    await session.send(view.query.target, body, nonce);
  } catch (error) {
    const { message, retryAfter } = asRefusal(error);
    showAlert(view.path, retryAfter ? `${message} Try again in ${retryAfter}s.` : message);
  }
}
