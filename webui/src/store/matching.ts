/** Compares text as the server's searches do. See hearth/models/text.py and hearth/core/search/. */
import { ACCENTS, APOSTROPHES, PLAIN_LETTERS } from "../api/text.json";
import type { Account } from "../api/types";

const ANY_ACCENT = new RegExp(ACCENTS, "g");
const ANY_APOSTROPHE = new RegExp(APOSTROPHES, "g");
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
/** Group 1 is a word. A filter is matched only to skip it. */
const WORD_OR_FILTER = /(?:from|in|before|after):\s*\S*|(\S+)/g;
const BETWEEN_WORDS = /(?<=[\p{L}\p{N}])[,、。](?=\p{L})|(?<=\S)\s+[-–—?!:;](?!\S)/gu;
const AROUND_A_WORD = /^["'`“”„«»「」『』([¿¡]+|["'`“”„«»「」『』)\].,;:!?、。]+$/g;
/** In these scripts a word can start at any character. */
const UNSPACED = "Han Hiragana Katakana Bopomofo Hangul Yi Tibetan Thai Lao Khmer Myanmar".split(" ");
const LETTER = `(?![${UNSPACED.map((script) => `\\p{scx=${script}}`).join("")}])[\\p{L}\\p{M}\\p{N}]`;
const INSIDE_A_WORD = new RegExp(`(?<=${LETTER})${LETTER}`, "uy");

/** JavaScript has no case folding. A trip through upper case comes closest: it turns ß into ss. */
export const folded = (text: string) => text.normalize().toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");

/** Also ignores accents, width and the kind of apostrophe. */
export const loose = (text: string) =>
  folded(text.replace(ANY_APOSTROPHE, "'").normalize("NFKD"))
    .normalize("NFD")
    .replace(ANY_ACCENT, "")
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter as keyof typeof PLAIN_LETTERS])
    .normalize();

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

/** Takes a sentence's punctuation from around a word. Punctuation alone, such as `:-)`, is sought as it is. */
function bare(word: string): string {
  const inner = word.replace(AROUND_A_WORD, "");
  return /[a-z0-9\P{ASCII}]/u.test(inner) ? inner : word;
}

export function asWords(text: string): Sought {
  const spaced = loose(text).replace(BETWEEN_WORDS, " ");
  const words = [...spaced.matchAll(WORD_OR_FILTER)].flatMap((match) => match[1] ?? []);
  return { terms: words.map(bare), fold: loose, byWord: true };
}

function startsWord(text: string, index: number): boolean {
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
