/** The browser's localStorage, which belongs to one account at a time. Hearth also works with it turned off or full. */
import type { Account } from "../api/types";

const PREFIX = "hearth:";
const OWNER = `${PREFIX}account`;
const ACCOUNTS_KEY = new RegExp(`^${PREFIX}\\d+:`);

/** The start of the keys that hold an account's unsent text. */
export const prefixOf = (me: Account) => `${PREFIX}${me.id}:`;

function ifAllowed<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export const readStored = (key: string) => ifAllowed((storage) => storage.getItem(key));
export const writeStored = (key: string, value: string) => ifAllowed((storage) => storage.setItem(key, value));
export const removeStored = (key: string) => ifAllowed((storage) => storage.removeItem(key));
export const storedKeys = (prefix: string) => (ifAllowed(Object.keys) ?? []).filter((key) => key.startsWith(prefix));

export const ownsStorage = (me: Account) => readStored(OWNER) === String(me.id);

/** Erases what other accounts left behind. */
export function claimStorage(me: Account): void {
  if (readStored(OWNER) && !ownsStorage(me)) eraseStorage();
  for (const key of storedKeys(PREFIX)) if (ACCOUNTS_KEY.test(key) && !key.startsWith(prefixOf(me))) removeStored(key);
  writeStored(OWNER, String(me.id));
}

/** The owner goes first, so that other tabs can tell this from drafts being deleted. */
export function eraseStorage(): void {
  for (const key of [OWNER, ...storedKeys(PREFIX)]) removeStored(key);
}
