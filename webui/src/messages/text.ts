import type { KeyboardEvent } from "react";
import { WHITE_SPACE } from "../api/text.json";

const KEY_CODE_WHILE_COMPOSING = 229;

/** Trims the same characters as the server, which differ slightly from those of String.trim. */
export function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.includes(text.charAt(start))) start++;
  while (end > start && WHITE_SPACE.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Counts code points, as the server does. */
export const lengthOf = (text: string) => [...text].length;

/**
 * Whether a key press belongs to an input method. Safari ends the composition before it reports Enter, so there only
 * the key code tells.
 */
export const isComposing = ({ nativeEvent }: KeyboardEvent) =>
  nativeEvent.isComposing || nativeEvent.keyCode === KEY_CODE_WHILE_COMPOSING;

/** This avoids `crypto.randomUUID`, which is missing over plain HTTP. */
export const newNonce = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
