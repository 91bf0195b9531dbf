import { BLANK, MENTION, MENTION_SIGN, NAME_CHARACTER, WHITE_SPACE } from "../api/text.json";

const KEY_CODE_WHILE_COMPOSING = 229;
const ONLY_BLANK = new RegExp(`^${BLANK}$`);
const BLANK_LINES = new RegExp(`^[${WHITE_SPACE}]*[\r\n]`);
const MENTIONS = new RegExp(MENTION, "g");
/** A sign alone starts no name directly after ASCII punctuation, as in the shell's `$@`. */
const NAME_SO_FAR = new RegExp(`(?<!${NAME_CHARACTER})${MENTION_SIGN}(${NAME_CHARACTER}+)$|(?<![!-~])${MENTION_SIGN}$`);
const MIN_NAME = 3;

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

/** Whether the text draws nothing. */
export const isBlank = (text: string) => ONLY_BLANK.test(text);

/** The start of the name that the text ends with, if finishing that name would make a mention. */
export function nameSoFar(text: string): string | undefined {
  const match = NAME_SO_FAR.exec(text);
  if (!match) return;
  const name = match[1] ?? "";
  const finished = text + "x".repeat(Math.max(0, MIN_NAME - name.length));
  const last = [...finished.matchAll(MENTIONS)].at(-1);
  return last?.index === match.index && last[1] ? name : undefined;
}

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
