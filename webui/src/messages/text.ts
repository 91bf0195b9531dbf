import type { KeyboardEvent } from "react";
import { WHITE_SPACE } from "../api/text.json";

const KEY_CODE_WHILE_COMPOSING = 229;

/** As the server trims, which isn't quite as String.trim does. */
export function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.includes(text.charAt(start))) start++;
  while (end > start && WHITE_SPACE.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** In code points, as the server counts. */
export const lengthOf = (text: string) => [...text].length;

/** Whether a key belongs to an input method. Safari ends a composition before its Enter, so only the code tells. */
export const isComposing = ({ nativeEvent }: KeyboardEvent) =>
  nativeEvent.isComposing || nativeEvent.keyCode === KEY_CODE_WHILE_COMPOSING;

/** `randomUUID` exists only over HTTPS. */
export const newNonce = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
