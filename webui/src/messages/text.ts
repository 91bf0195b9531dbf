import type { KeyboardEvent } from "react";

export const LONGEST_BODY = 2000;
export const BODY_RULE = "A message is 1 to 2,000 characters.";

const SPACE = /\p{White_Space}/u;
const KEY_CODE_WHILE_COMPOSING = 229;

/** As the server trims, which isn't quite as String.trim does. */
export function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (end > start && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** In code points, as the server counts. */
export const lengthOf = (text: string) => [...text].length;

/** Whether a key belongs to an input method. Safari ends a composition before its Enter, so only the code tells. */
export const isComposing = ({ nativeEvent }: KeyboardEvent) =>
  nativeEvent.isComposing || nativeEvent.keyCode === KEY_CODE_WHILE_COMPOSING;

/** `randomUUID` exists only over HTTPS. */
export const newNonce = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
