import { BLANK, MENTION, MENTION_SIGN, NAME_CHARACTER, WHITE_SPACE } from "../api/text.json";
import type { Account, Message } from "../api/types";

const KEY_CODE_WHILE_COMPOSING = 229;
const ONLY_BLANK = new RegExp(`^${BLANK}$`);
const BLANK_LINES = new RegExp(`^[${WHITE_SPACE}]*[\r\n]`);
const LEADING_SIGN = new RegExp(`^${MENTION_SIGN}`);
const MENTIONS = new RegExp(MENTION, "g");
/** A sign alone starts no name directly after ASCII punctuation, as in the shell's `$@`. */
const NAME_SO_FAR = new RegExp(
  `(?<!${NAME_CHARACTER})${MENTION_SIGN}([\\p{L}\\p{M}\\p{N}_]+)$|(?<![!-~])${MENTION_SIGN}$`,
  "u",
);
/** A `/command` that starts a message, perhaps after an agent's name. The groups: that address, its name, the command. */
export const COMMAND = new RegExp(`^(\\s*(?:${MENTION_SIGN}(${NAME_CHARACTER}+)[,:]?\\s+)?)/([\\w-]*)(?!\\S)`);
const ANY_USERNAME = "xxx";

/** Trims the same characters as the server, which differ slightly from those of String.trim. */
export function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.includes(text.charAt(start))) start++;
  while (end > start && WHITE_SPACE.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Trims a message as the server does: one of several lines keeps its first line's indentation. */
export function trimmedBody(text: string): string {
  const body = trimmed(text);
  return body.includes("\n") ? text.slice(0, text.indexOf(body)).replace(BLANK_LINES, "") + body : body;
}

/** A name, from one typed with spaces around it or as a mention. */
export const bareName = (typed: string) => trimmed(typed).replace(LEADING_SIGN, "");

/** Whether the text draws nothing. */
export const isBlank = (text: string) => ONLY_BLANK.test(text);

/** The start of the username or display name that the text ends with, if a username there would make a mention. */
export function nameSoFar(text: string): string | undefined {
  const match = NAME_SO_FAR.exec(text);
  if (!match) return;
  const finished = text.slice(0, match.index + 1) + ANY_USERNAME;
  const last = [...finished.matchAll(MENTIONS)].at(-1);
  return last?.index === match.index && last[1] ? (match[1] ?? "") : undefined;
}

/** Whether someone else's message mentions this account. A mention names an account of its author's kind. */
export function mentions({ author, body }: Message, account: Account): boolean {
  const name = account.username.toLowerCase();
  if (author?.kind !== account.kind || author.id === account.id || !body.toLowerCase().includes(name)) return false;
  return namesIn(body).includes(name);
}

/** The usernames that a text mentions, in lower case and each once. */
export const namesIn = (text: string) => [
  ...new Set([...text.matchAll(MENTIONS)].flatMap((match) => match[1]?.toLowerCase() ?? [])),
];

/** Splits text into what a reader takes for single characters. */
export const graphemesOf = (text: string) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

/** Counts code points, as the server does. */
export const lengthOf = (text: string) => [...text].length;

/**
 * Whether a key press belongs to an input method. Safari ends the composition before it reports the key, so there
 * only the key code tells.
 */
export const isComposing = ({ nativeEvent }: { nativeEvent: KeyboardEvent }) =>
  nativeEvent.isComposing || nativeEvent.keyCode === KEY_CODE_WHILE_COMPOSING;

/** This avoids `crypto.randomUUID`, which is missing over plain HTTP. */
export const newNonce = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/** Keeps the direction of someone's text from reordering the sentence around it. */
export const isolated = (text: string) => `\u2068${text}\u2069`;

export const listed = (items: string[]) => new Intl.ListFormat("en").format(items);
