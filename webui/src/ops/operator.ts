/** The operator's key, which lasts as long as the tab, and what is open on screen. */
import { create } from "zustand";
import { asRefusal, Http, Refusal } from "../api/http";
import type { Account } from "../api/types";
import { showAlert } from "../app/view";
import type { PasswordLink } from "./types";

const STORED = "hearth:operator-key";
/** A poll that hangs on a dead link holds up the next. This outlasts the 3 seconds that Hearth waits for a gateway. */
const POLL_TIMEOUT_MS = 6000;
/** The alert owner of the form that asks for the key. */
export const KEY_FORM = "key form";

/** A new token or password link. It is held only in memory. */
export interface Secret {
  accountId: number;
  tokenId?: number;
  label: "Token" | "Password link";
  hint: string;
  value: string;
  /** Whether it has been copied. */
  taken?: boolean;
}

interface Operator {
  key: string | null;
  /** The account whose details are open. */
  account: Account | null;
  /** Counts the operator's own actions, after each of which everything is fetched again. */
  actions: number;
  /** The server's time at its latest answer. Ages count from it, since the browser's clock may be wrong. */
  now: number;
  secrets: Secret[];
}

/** With the browser's storage turned off, the key lasts until a reload. */
function inTab<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export const useOperator = create<Operator>(() => ({
  key: inTab((storage) => storage.getItem(STORED)),
  account: null,
  actions: 0,
  now: 0,
  secrets: [],
}));

export function showAccount(account: Account | null): void {
  if (!account) forgetSecrets(({ taken }) => taken);
  useOperator.setState({ account });
}

export function forgetSecrets(unwanted: (secret: Secret) => boolean | undefined): void {
  useOperator.setState(({ secrets }) => ({ secrets: secrets.filter((each) => !unwanted(each)) }));
}

export function markTaken(secret: Secret): void {
  useOperator.setState(({ secrets }) => ({
    secrets: secrets.map((each) => (each === secret ? { ...each, taken: true } : each)),
  }));
}

const keep = (secret: Secret) => useOperator.setState(({ secrets }) => ({ secrets: [...secrets, secret] }));

export function keepToken({ id, username }: Account, value: string, tokenId?: number): void {
  keep({
    accountId: id,
    tokenId,
    label: "Token",
    value,
    hint: `For ${username}. Copy it now: Hearth keeps only its hash.`,
  });
}

export function keepLink({ id, username }: Account, { url, expiresAt }: PasswordLink): void {
  forgetSecrets(({ accountId }) => accountId === id); // A new link ends the one before.
  const until = new Date(expiresAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const hint = `Give it only to ${username}, who sets a new password with it. It works once, until ${until}.`;
  keep({ accountId: id, label: "Password link", value: url, hint });
}

/** A header holds bytes, not characters, so the key is sent as UTF-8. */
const httpWith = (key: string) =>
  new Http("", { "X-Operator-Key": String.fromCharCode(...new TextEncoder().encode(key)) });

export async function signIn(key: string): Promise<void> {
  try {
    await httpWith(key).get("/operator/accounts?suspended=true&limit=1");
  } catch (error) {
    if (asRefusal(error).status !== 404) throw error;
    throw new Refusal("This Hearth has no operator key; set HEARTH_OPERATOR_KEY and restart it.", 404);
  }
  inTab((storage) => storage.setItem(STORED, key));
  useOperator.setState({ key });
}

function forgetKey(): void {
  inTab((storage) => storage.removeItem(STORED));
  useOperator.setState({ key: null, account: null });
}

export function signOut(): void {
  forgetKey();
  useOperator.setState({ secrets: [] });
}

/** The first 401 drops the key, because Hearth counts each further request with it as a guess. */
async function withKey<T>(request: (http: Http) => Promise<T>): Promise<T> {
  const { key } = useOperator.getState();
  if (key === null) throw new Refusal("Enter the operator key.", 401); // A poll can come due just as the key is dropped.
  try {
    return await request(httpWith(key));
  } catch (error) {
    if (asRefusal(error).status === 401 && key === useOperator.getState().key) {
      forgetKey();
      showAlert(KEY_FORM, "The operator key has changed; enter the new one.");
    }
    throw error;
  }
}

export const read = async <T>(path: string) => (await withKey((http) => http.get<T>(path, POLL_TIMEOUT_MS))).value;

export async function act<T = void>(method: "POST" | "PUT" | "DELETE", path: string, body?: object): Promise<T> {
  try {
    return await withKey((http) => http.send<T>(method, path, body));
  } finally {
    useOperator.setState(({ actions }) => ({ actions: actions + 1 }));
  }
}

/** Deletes something. If it has gone already, that counts as done. */
export async function remove(path: string): Promise<void> {
  await act("DELETE", path).catch((error) => {
    if (asRefusal(error).status !== 404) throw error;
  });
}
