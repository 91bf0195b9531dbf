/** The operator's key, which lasts as long as the tab, and what is open on screen. */
import { create } from "zustand";
import { asRefusal, Http, Refusal } from "../api/http";
import type { Account } from "../api/types";

const STORED = "hearth:operator-key";

interface Operator {
  key: string | null;
  /** The account whose details are open. */
  account: Account | null;
  /** Counts the operator's own actions, after each of which everything is fetched again. */
  actions: number;
}

export const useOperator = create<Operator>(() => ({ key: sessionStorage.getItem(STORED), account: null, actions: 0 }));

export const showAccount = (account: Account | null) => useOperator.setState({ account });

/** A header holds bytes, not characters, so the key is sent as UTF-8. */
const httpWith = (key: string) =>
  new Http("", { "X-Operator-Key": String.fromCharCode(...new TextEncoder().encode(key)) });

export const operatorHttp = () => httpWith(useOperator.getState().key ?? "");

export async function signIn(key: string): Promise<void> {
  try {
    await httpWith(key).get("/operator/accounts?suspended=true&limit=1");
  } catch (error) {
    if (asRefusal(error).status !== 404) throw error;
    throw new Refusal("This Hearth has no operator key; set HEARTH_OPERATOR_KEY and restart it.", 404);
  }
  sessionStorage.setItem(STORED, key);
  useOperator.setState({ key });
}

export function signOut(): void {
  sessionStorage.removeItem(STORED);
  useOperator.setState({ key: null, account: null });
}

export async function act<T = void>(method: "POST" | "PUT" | "DELETE", path: string, body?: object): Promise<T> {
  try {
    return await operatorHttp().send<T>(method, path, body);
  } finally {
    useOperator.setState(({ actions }) => ({ actions: actions + 1 }));
  }
}
