/** Splits a text that is too long for one message. */
import { MAX_BODY } from "../api/text.json";
import { type Fence, fencesIn, linesOf } from "./fences";
import { graphemesOf, isBlank, lengthOf, trimmedBody } from "./text";

/** More than this would flood the channel. */
export const MAX_PARTS = 20;
/** A fence that is cut is closed, and opened again in the next part. Its two lines get this much room together. */
const FENCE_ROOM = 60;

/**
 * The messages that carry the text, cut between lines. Only a line that is itself too long is cut inside. It is
 * undefined if the text needs too many.
 */
export function toParts(text: string): string[] | undefined {
  if (lengthOf(text) > MAX_PARTS * MAX_BODY) return;
  const fences = fencesIn(text);
  const parts: string[] = [];
  let part = "";
  let offset = 0;
  const mendAt = (at: number) =>
    mending(
      text,
      fences.find(({ start, end }) => start < at && at < end),
    );
  for (const piece of linesOf(text).flatMap((line) => toPieces(line, MAX_BODY - (fences.length ? FENCE_ROOM : 0)))) {
    const closed = (part + piece).trimEnd() + mendAt(offset + piece.length).closing;
    // Counting code points is slow, and a text has no more of them than its length.
    if (part && closed.length > MAX_BODY && lengthOf(closed) > MAX_BODY) {
      const { closing, opening } = mendAt(offset);
      // A fence whose first line would be its last moves to the next part whole.
      const justOpened = opening && `\n${part}`.endsWith(`\n${opening}`);
      parts.push(justOpened ? part.slice(0, -opening.length) : part.trimEnd() + closing);
      part = opening;
    }
    part += piece;
    offset += piece.length;
  }
  const bodies = [...parts, part].map(trimmedBody).filter((body) => !isBlank(body));
  return bodies.length <= MAX_PARTS ? bodies : undefined;
}

/** The lines that close a fence at a cut and open it again. */
function mending(text: string, fence: Fence | undefined): { closing: string; opening: string } {
  if (fence) {
    const language = /^\w{0,20}(?=\s)/.exec(text.slice(fence.start + fence.ticks.length, fence.end))?.[0] ?? "";
    const [closing, opening] = [`\n${fence.ticks}`, `${fence.ticks}${language}\n`];
    if (closing.length + opening.length <= FENCE_ROOM) return { closing, opening };
  }
  return { closing: "", opening: "" };
}

/** Cuts a line after a space if there is one in reach, and never inside a grapheme that fits in a message. */
function toPieces(line: string, room: number): string[] {
  if (lengthOf(line.trimEnd()) <= room) return [line];
  const pieces: string[] = [];
  let [piece, length] = ["", 0];
  for (const grapheme of graphemesOf(line).flatMap((each) => (lengthOf(each) > room / 2 ? [...each] : each))) {
    if (length + lengthOf(grapheme) > room) {
      const space = /\s(?=[^\s\p{M}]\S*$)/u.exec(piece.slice(-room / 4));
      const cut = space ? piece.length - space.input.length + space.index + 1 : piece.length;
      pieces.push(piece.slice(0, cut));
      piece = piece.slice(cut);
      length = lengthOf(piece);
    }
    piece += grapheme;
    length += lengthOf(grapheme);
  }
  return [...pieces, piece];
}
