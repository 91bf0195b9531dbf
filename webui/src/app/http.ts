import { Http } from "../api/http";
import type { About, Account } from "../api/types";

export let http = new Http();

/** Tabs share one cookie. So each request names its account, and Hearth refuses it if the cookie is someone else's. */
export function requestAs(account: Account | null, onUnauthorized?: () => void): void {
  http = new Http("", account ? { "Hearth-Account": String(account.id) } : {}, onUnauthorized);
}

export const fetchAbout = async () => (await http.get<About>("/about")).value;
