import type { MouseEvent, ReactNode } from "react";
import type { Message } from "../api/types";
import { goTo } from "../app/view";
import { Name } from "../ui/Avatar";
import { momentOf, whenOf } from "./time";

// A text-direction control character ends a link, so that the link's text can't read as a different address.
const ADDRESS = /\bhttps?:\/\/[^\s<>"\u200e\u200f\u202a-\u202e\u2066-\u2069，。、「」（）]+/gi;

export function textOf(message: Message): string {
  if (message.deleted) return "Original message was deleted.";
  return message.blocked ? "Blocked message" : message.body;
}

export function Byline({ message: { author, createdAt } }: { message: Message }) {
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

function withLinks(text: string): ReactNode[] {
  const parts: ReactNode[] = [];
  let done = 0;
  for (const match of text.matchAll(ADDRESS)) {
    const address = withoutPunctuation(match[0]);
    if (!URL.canParse(address)) continue;
    parts.push(
      text.slice(done, match.index),
      <a key={match.index} href={address} target="_blank" rel="noopener noreferrer nofollow" onClick={stayInTheApp}>
        {address}
      </a>,
    );
    done = match.index + address.length;
  }
  return [...parts, text.slice(done)];
}

/** Strips trailing punctuation from an address, but keeps a closing parenthesis that the address itself opened. */
function withoutPunctuation(address: string): string {
  let spare = address.split(")").length - address.split("(").length;
  let end = address.length;
  while (".,;:!?']}".includes(address.charAt(end - 1)) || (address[end - 1] === ")" && spare-- > 0)) end--;
  return address.slice(0, end);
}

function stayInTheApp(event: MouseEvent<HTMLAnchorElement>): void {
  const { origin, pathname } = event.currentTarget;
  const ours = origin === location.origin && /^\/(servers|conversations|invite)\//.test(pathname);
  if (!ours || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goTo(pathname);
}
