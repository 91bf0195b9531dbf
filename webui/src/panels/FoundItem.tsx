import type { Found } from "../api/types";
import { textOf, withMentions } from "../messages/Body";
import { useWhen } from "../messages/time";
import { Avatar, Name } from "../ui/Avatar";

/** Shows a search result or a notification, as a button that opens the message in its place. */
export function FoundItem({ found, fresh, onOpen }: { found: Found; fresh?: boolean; onOpen(): void }) {
  const { message } = found;
  const whenOf = useWhen();
  return (
    <li className={fresh ? "found fresh" : "found"}>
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
          <span className="body" dir="auto">
            {withMentions(textOf(message))}
          </span>
        </span>
      </button>
    </li>
  );
}
