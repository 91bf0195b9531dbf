/** Finds the code between ``` fences. No other Markdown is recognised, and every character stays on screen. */

/** A fence opens at the start of a line, or after text if only a language follows it. */
const OPENING = /^([ \t]*)(`{3,})[^`]*$|^([^`]*)(`{3,})\w*\s*$/;

export interface Fence {
  /** The offset of the opening backticks. */
  start: number;
  /** The offset past the closing line and its line end, or else the end of the text. */
  end: number;
  ticks: string;
  closed: boolean;
}

/** A fence closes at the end of a line. One that opens after text counts only if it closes, or it would be prose. */
export function fencesIn(text: string): Fence[] {
  if (!text.includes("```")) return [];
  const fences: Fence[] = [];
  let open: (Pick<Fence, "start" | "ticks"> & { afterText: boolean }) | undefined;
  let offset = 0;
  for (const line of linesOf(text)) {
    const opening = open ? null : OPENING.exec(line);
    if (opening) {
      const [, indent, ticks = opening[4] ?? "", before] = opening;
      open = { start: offset + (indent ?? before ?? "").length, ticks, afterText: before !== undefined };
    } else if (open && line.trimEnd().endsWith(open.ticks)) {
      fences.push({ start: open.start, end: offset + line.length, ticks: open.ticks, closed: true });
      open = undefined;
    }
    offset += line.length;
  }
  if (open && !open.afterText) fences.push({ start: open.start, end: text.length, ticks: open.ticks, closed: false });
  return fences;
}

/** Each line keeps its line end. */
export const linesOf = (text: string) => text.split(/(?<=\n)/);

export const isInOpenFence = (textBeforeCaret: string) => fencesIn(textBeforeCaret).at(-1)?.closed === false;

/** What Copy takes: the lines between the fences. */
export function codeOf(text: string, { start, end, ticks, closed }: Fence): string {
  const afterOpening = linesOf(text.slice(start, end)).slice(1).join("");
  return closed ? afterOpening.trimEnd().slice(0, -ticks.length).trimEnd() : afterOpening;
}
