/** A browser is one account at a time. This keeps the tab's session on whichever account the cookie belongs to. */
import { create } from "zustand";
import { asRefusal } from "../api/http";
import type { Account } from "../api/types";
import { fetchEntry } from "../store/fetching";
import { CHANNELS, ME, pathOf, type Query, SERVERS } from "../store/queries";
import { Session } from "../store/session";
import { type Entry, initialState, type State, type Unsent } from "../store/state";
import { loadDesktopNotifications, notifyOnDesktop } from "./desktop";
import { listen } from "./hooks";
import { http, requestAs } from "./http";
import { navigate, redirect, useRoute } from "./router";
import { claimStorage, eraseStorage } from "./storage";
import { keepUnsent } from "./unsent";
import { displace, resetView } from "./view";

const RETRY_MS = 3000;

interface SignIn {
  session: Session | "starting" | "unreachable" | "signedOut";
  /** What is left of a session that the person didn't end. It stays in this tab's memory until someone signs in. */
  interrupted?: Unsent & Pick<State, "me">;
}

export const useSignIn = create<SignIn>(() => ({ session: "starting" }));

const otherTabs = new BroadcastChannel("hearth:sign-in");
let latestCheck = 0;

export function startFollowing(): void {
  otherTabs.onmessage = ({ data }) => (data === "left" ? forgetAccount() : followCookie());
  // The page before this one may have signed in, as a password link's does.
  void enterBrowser();
}

/** Asks Hearth who is signed in, and shows that account or the sign-in screen. */
async function followCookie(): Promise<void> {
  const { session } = useSignIn.getState();
  if (session instanceof Session) return session.checkSignIn();
  const check = ++latestCheck;
  try {
    // index.html preloads these three.
    const [me, ...entries] = await Promise.all([http.get<Account>("/me"), firstEntry(SERVERS), firstEntry(CHANNELS)]);
    if (check === latestCheck) begin(me.value, [{ query: ME, ...me }, ...entries]);
  } catch (error) {
    if (check !== latestCheck) return;
    const signedOut = asRefusal(error).status === 401;
    if (signedOut) eraseStorage();
    else setTimeout(followCookie, RETRY_MS);
    useSignIn.setState({ session: signedOut ? "signedOut" : "unreachable" });
  }
}

async function firstEntry(query: Query): Promise<Entry> {
  return { query, ...(await fetchEntry(http, { query, seq: 0 }, "again")) };
}

/** Call this once the cookie has changed to a new sign-in. */
export function enterBrowser(): Promise<void> {
  otherTabs.postMessage("entered");
  return followCookie();
}

/** Call this once the person has ended their sign-in. Their text goes from every tab: the browser may be shared. */
export function leaveBrowser(): void {
  otherTabs.postMessage("left");
  forgetAccount();
}

export async function signOut(): Promise<void> {
  // After a 401 there is no sign-in left to end.
  await http.send("POST", "/auth/signout").catch((error) => asRefusal(error).status === 401 || Promise.reject(error));
  leaveBrowser();
}

function forgetAccount(): void {
  const { session } = useSignIn.getState();
  if (session instanceof Session) session.end();
  useSignIn.setState({ interrupted: undefined });
  eraseStorage();
  navigate("/");
}

function begin(me: Account, entries: Entry[]): void {
  const { session: before, interrupted } = useSignIn.getState();
  claimStorage(me);
  loadDesktopNotifications();
  requestAs(me, () => session.checkSignIn());
  const session: Session = new Session({
    state: { ...initialState(me), entries: Object.fromEntries(entries.map((entry) => [pathOf(entry.query), entry])) },
    // Live events start from the oldest snapshot, so the screen can load while the socket connects.
    seq: Math.min(...entries.map((entry) => entry.seq)),
    http,
    dial: (query) => new WebSocket(`${location.origin.replace("http", "ws")}/ws?${query}`),
    onEvent: (event) => notifyOnDesktop(event, session.store.getState()),
    onEnd: () => {
      for (const stop of following) stop();
      requestAs(null);
      resetView();
      const { drafts, outbox } = session.store.getState();
      const unacknowledged = outbox.filter(({ messageId }) => !messageId);
      useSignIn.setState({ session: "starting", interrupted: { me, drafts, outbox: unacknowledged } });
      void followCookie();
    },
  });
  const following = [
    keepUnsent(session),
    listen(window, "online", () => session.gateway.connect()),
    listen(window, "offline", () => session.gateway.drop()),
  ];

  if (interrupted?.me.id === me.id) restore(session, interrupted);
  else if (interrupted) {
    // The URL was the other account's place, unless it is an invite link or the sign-in form has just followed one.
    if (before !== "signedOut" && !useRoute.getState().inviteCode) redirect("/");
    displace(`This browser is now signed in as ${me.username}.`);
  }
  useSignIn.setState({ session, interrupted: undefined });
}

function restore({ store }: Session, { drafts, outbox }: Unsent): void {
  for (const [key, draft] of Object.entries(drafts)) store.dispatch({ type: "drafted", key, draft });
  for (const outgoing of outbox) store.dispatch({ type: "queued", outgoing });
}
