/** Starts and ends a session in the browser. */
import type { Account } from "../api/types";
import { SERVERS } from "../store/queries";
import { Session } from "../store/session";
import { initialState } from "../store/state";
import { announce } from "./desktop";
import { forgetDrafts, keepDrafts, storedDrafts } from "./drafts";
import { http } from "./http";
import { navigate } from "./router";
import { resetView } from "./view";

export async function resumeSession(onEnd: () => void): Promise<Session> {
  // Live events start from a snapshot's seq, so the screen can load while the socket connects.
  const [{ value: me }, servers] = await Promise.all([http.get<Account>("/me"), http.get<[]>("/servers")]);
  const listening = new AbortController();
  const session: Session = new Session({
    state: { ...initialState(me), ...storedDrafts(me), entries: { "/servers": { query: SERVERS, ...servers } } },
    seq: servers.seq,
    http,
    dial: (query) => new WebSocket(`${location.origin.replace("http", "ws")}/ws?${query}`),
    onEvent: (event) => announce(event, me),
    onEnd: () => {
      listening.abort();
      resetView();
      onEnd();
    },
  });
  keepDrafts(session.store, listening.signal);
  addEventListener("online", () => session.link.connect(), listening);
  addEventListener("offline", () => session.link.drop(), listening);
  return session;
}

/** Leaves nothing of this person in the browser, which may be a shared one. */
export function leaveBrowser(session: Session): void {
  session.end();
  forgetDrafts(session.store.getState().me);
  navigate("/");
}
