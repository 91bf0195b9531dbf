/** Starts and ends a session in the browser. */
import type { Account } from "../api/types";
import { SERVERS } from "../store/queries";
import { Session } from "../store/session";
import { initialState } from "../store/state";
import { notifyOnDesktop } from "./desktop";
import { http } from "./http";
import { navigate } from "./router";
import { forgetUnsent, keepUnsent, storedUnsent } from "./unsent";
import { resetView } from "./view";

export async function resumeSession(onEnd: () => void): Promise<Session> {
  // Live events start from a snapshot's seq, so the screen can load while the socket connects.
  const [{ value: me }, servers] = await Promise.all([http.get<Account>("/me"), http.get<[]>("/servers")]);
  const listening = new AbortController();
  const session: Session = new Session({
    state: { ...initialState(me), ...storedUnsent(me), entries: { "/servers": { query: SERVERS, ...servers } } },
    seq: servers.seq,
    http,
    dial: (query) => new WebSocket(`${location.origin.replace("http", "ws")}/ws?${query}`),
    onEvent: (event) => notifyOnDesktop(event, me),
    onEnd: () => {
      listening.abort();
      resetView();
      onEnd();
    },
  });
  keepUnsent(session.store, listening.signal);
  addEventListener("online", () => session.gateway.connect(), listening);
  addEventListener("offline", () => session.gateway.drop(), listening);
  return session;
}

/** Ends the session and erases the person's unsent text, because the browser may be a shared one. */
export function leaveBrowser(session: Session): void {
  session.end();
  forgetUnsent(session.store.getState().me);
  navigate("/");
}
