/** Shows a search result's text with its matches marked. A long text is cut down to what surrounds them. */
import { Fragment, memo } from "react";
import { withMentions } from "../messages/MarkedText";
import { graphemesOf } from "../messages/text";
import { placesOf, type Sought } from "../store/matching";

/** A text within both of these limits is shown whole. */
const WHOLE = { graphemes: 200, lines: 5 };
/** How many graphemes stay on each side of a term's first match, within its line. */
const CONTEXT = 60;

type Role = "plain" | "match" | "elided";

export const Excerpt = memo(function Excerpt({ text, sought }: { text: string; sought: Sought }) {
  return (
    <span className="body" dir="auto">
      {runsOf(text, sought).map(({ at, role, run }) => (
        <Fragment key={at}>
          {role === "plain" && withMentions(run)}
          {role === "match" && <mark>{run}</mark>}
          {role === "elided" && (
            <span className="elided">
              <span hidden>{run}</span>
            </span>
          )}
        </Fragment>
      ))}
    </span>
  );
});

function runsOf(text: string, sought: Sought) {
  const graphemes = graphemesOf(text);
  const matches = matchesIn(graphemes, sought);
  const isShort = graphemes.length <= WHOLE.graphemes && text.split("\n").length <= WHOLE.lines;
  const roles = graphemes.map((): Role => (isShort ? "plain" : "elided"));
  const firsts = matches.flatMap((ofTerm) => ofTerm.slice(0, 1));
  for (const { start, end } of firsts.length ? firsts : [{ start: 0, end: 0 }]) {
    const lineStart = graphemes.slice(0, start).findLastIndex(isLineEnd) + 1;
    const lineEnd = graphemes.findIndex((grapheme, index) => index >= end && isLineEnd(grapheme));
    roles.fill(
      "plain",
      Math.max(lineStart, start - CONTEXT),
      Math.min(lineEnd < 0 ? roles.length : lineEnd, end + CONTEXT),
    );
  }
  for (const { start, end } of matches.flat()) {
    if (roles[start] !== "elided") roles.fill("match", start, end);
  }
  const runs: { at: number; role: Role; run: string }[] = [];
  roles.forEach((role, at) => {
    const last = runs.at(-1);
    if (last?.role === role) last.run += graphemes[at];
    else runs.push({ at, role, run: graphemes[at] ?? "" });
  });
  return runs;
}

const isLineEnd = (grapheme: string) => grapheme.endsWith("\n");

/** Each term's matches, as ranges of graphemes. Folding changes lengths, so each grapheme is folded on its own. */
function matchesIn(graphemes: string[], { terms, fold, byWord }: Sought) {
  const forms = new Map([...new Set(graphemes)].map((grapheme) => [grapheme, fold(grapheme)]));
  const folded = graphemes.map((grapheme) => forms.get(grapheme) ?? "");
  const origins = folded.flatMap((form, index) => Array<number>(form.length).fill(index));
  const text = folded.join("");
  return terms.map((term) =>
    placesOf(term, text, byWord).map((at) => ({
      start: origins[at] ?? 0,
      end: (origins[at + term.length - 1] ?? 0) + 1,
    })),
  );
}
