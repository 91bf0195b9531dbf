import type { MouseEvent, ReactNode } from "react";
import { LINK, MENTION } from "../api/text.json";
import type { Message } from "../api/types";
import { goTo } from "../app/view";
import { Name } from "../ui/Avatar";
import { momentOf, useWhen } from "./time";

const LINKS = new RegExp(LINK, "g");
const MENTIONS = new RegExp(MENTION, "g");
const CLOSING_PUNCTUATION = ".,;:!?'";

export function textOf(message: Message): string {
  if (message.deleted) return "Original message was deleted.";
  return message.blocked ? "Blocked message" : message.body;
}

export function Byline({ message: { author, createdAt } }: { message: Message }) {
  const whenOf = useWhen();
  return (
    <div className="byline">
      {author && <Name account={author} />}{" "}
      <time dateTime={createdAt} title={momentOf(createdAt)}>
        {whenOf(createdAt)}
      </time>{" "}
    </div>
  );
}

export function Body({ message }: { message: Message }) {
  if (!message.author) return <p className="body absent">{textOf(message)}</p>;
  return (
    <p className="body" dir="auto">
      <span>{withLinks(message.body)}</span>
      {message.editedAt && (
        <>
          {" "}
          <span className="edited" title={momentOf(message.editedAt)}>
            (edited)
          </span>
        </>
      )}
    </p>
  );
}

/** Replaces each match for which `mark` gives an element and its text. `rest` draws what lies between those. */
function marked(
  text: string,
  pattern: RegExp,
  mark: (match: RegExpExecArray) => [ReactNode, string] | undefined,
  rest: (text: string) => ReactNode = (plain) => plain,
): ReactNode[] {
  const parts: ReactNode[] = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    const [element, taken] = mark(match) ?? [];
    if (!taken) continue;
    parts.push(rest(text.slice(done, match.index)), element);
    done = match.index + taken.length;
  }
  return [...parts, rest(text.slice(done))];
}

/** Isolates mentions, so that a line takes its direction from its sentence and not from a leading name. */
export const withMentions = (text: string) =>
  marked(text, MENTIONS, ({ 0: mention, 1: name, index }) =>
    name ? [<bdi key={index}>{mention}</bdi>, mention] : undefined,
  );

const withLinks = (text: string) => marked(text, LINKS, toLink, withMentions);

function toLink({ 0: found, index }: RegExpExecArray): [ReactNode, string] | undefined {
  let end = found.length;
  while (CLOSING_PUNCTUATION.includes(found.charAt(end - 1))) end--;
  const address = found.slice(0, end);
  if (!URL.canParse(address)) return;
  const link = (
    <a key={index} href={address} dir="ltr" target="_blank" rel="noopener noreferrer nofollow" onClick={stayInTheApp}>
      {address}
    </a>
  );
  return [link, address];
}

function stayInTheApp(event: MouseEvent<HTMLAnchorElement>): void {
  const { origin, pathname } = event.currentTarget;
  const ours = origin === location.origin && /^\/(servers|conversations|invite)\//.test(pathname);
  if (!ours || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goTo(pathname);
}
