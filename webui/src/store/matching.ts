/** Compares text as the server's searches do. See hearth/models/text.py. */
import { ACCENTS, APOSTROPHES } from "../api/text.json";
import type { Account } from "../api/types";

const ANY_ACCENT = new RegExp(ACCENTS, "g");
const ANY_APOSTROPHE = new RegExp(APOSTROPHES, "g");
const FILTER = /(?<=^|\s)(from|in|before|after):\S*/gi;
const UNSPACED = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}";
const LETTER = "[\\p{L}\\p{M}\\p{N}]";
const SPACED_LETTER = `(?:(?![${UNSPACED}])${LETTER})`;
const WORD = new RegExp(`(?:(?=[${UNSPACED}])${LETTER})+|${SPACED_LETTER}+`, "gu");
const INSIDE_A_WORD = new RegExp(`(?<=${SPACED_LETTER})${SPACED_LETTER}`, "uy");

/** JavaScript has no case folding. A trip through upper case comes closest: it turns ß into ss. */
export const folded = (text: string) => text.normalize().toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");

/** Also ignores accents, width and the kind of apostrophe. */
export const loose = (text: string) =>
  folded(folded(text).replace(ANY_APOSTROPHE, "'").normalize("NFKD").replace(ANY_ACCENT, ""));

/** Whether a search of the member list finds this account. */
export const isNamed = ({ username, displayName }: Account, search: string) =>
  [username, displayName ?? ""].some((name) => loose(name).includes(loose(search)));

/** What a search looks for in a message's text. */
export interface Sought {
  terms: string[];
  /** Puts text into the form that the terms have. */
  fold(text: string): string;
  /** Whether a term counts only at the start of a word. */
  byWord: boolean;
}

export const asTyped = (text: string): Sought => ({ terms: [folded(text.trim())], fold: folded, byWord: false });

export const asWords = (text: string): Sought => ({
  terms: [...new Set(loose(text.replace(FILTER, " ")).match(WORD))],
  fold: loose,
  byWord: true,
});

export function startsWord(text: string, index: number): boolean {
  INSIDE_A_WORD.lastIndex = index;
  return !INSIDE_A_WORD.test(text);
}

/** Where a term starts, in text that is already folded. */
export function placesOf(term: string, text: string, byWord: boolean): number[] {
  const places = [];
  for (let at = term ? text.indexOf(term) : -1; at >= 0; at = text.indexOf(term, at + 1)) {
    if (!byWord || startsWord(text, at)) places.push(at);
  }
  return places;
}

export function contains(body: string, { terms, fold, byWord }: Sought): boolean {
  const text = fold(body);
  return terms.every((term) => placesOf(term, text, byWord).length > 0);
}
