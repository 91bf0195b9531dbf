import type { ReactNode } from "react";
import type { Found, Message } from "../api/types";
import { messageUrl, navigate } from "../app/router";
import { goTo } from "../app/view";
import { textOf } from "../messages/Body";
import { withMentions } from "../messages/MarkedText";
import { useWhen } from "../messages/time";
import type { Sought } from "../store/matching";
import { Avatar, Name } from "../ui/Avatar";
import { Excerpt } from "./Excerpt";
import { keepsFocus } from "./Panel";

/** Opens a message in its place. The panel stays, unless it `covers` the messages or the thread needs its room. */
export const openBeside = (message: Message, covers: boolean) =>
  (covers || message.parentId ? goTo : navigate)(messageUrl(message));

interface Props {
  found: Found;
  fresh?: boolean;
  /** What to highlight in the text. */
  sought?: Sought;
  /** A line under the text. */
  note?: ReactNode;
  onOpen(): void;
  /** These follow the button, so they may be controls. */
  children?: ReactNode;
}

/** Shows a message away from its place, as a button that opens it there. */
export function FoundItem({ found, fresh, sought, note, onOpen, children }: Props) {
  const { message } = found;
  const whenOf = useWhen();
  return (
    <li ref={keepsFocus} className={fresh ? "found fresh" : "found"}>
      <button type="button" onClick={onOpen}>
        <span className="where">
          <b>{found.with ? `@${found.with.username}` : `#${found.channelName}`}</b> <bdi>{found.serverName}</bdi>{" "}
          {message.parentId && <i>in a thread</i>}
        </span>{" "}
        <span className="message">
          <Avatar account={message.author} />
          <span className="byline">
            {message.author && <Name account={message.author} />}{" "}
            <time dateTime={message.createdAt}>{whenOf(message.createdAt)}</time>
          </span>{" "}
          {sought?.terms.length ? (
            <Excerpt text={textOf(message)} sought={sought} />
          ) : (
            <span className={message.author ? "body clamped" : "body absent"} dir="auto">
              {withMentions(textOf(message))}
            </span>
          )}
          {note && <span className="note"> {note}</span>}
        </span>
      </button>
      {children}
    </li>
  );
}
