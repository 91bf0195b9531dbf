import { Pin } from "lucide-react";
import type { Message } from "../api/types";
import { Avatar, Name } from "../ui/Avatar";
import { MarkedText } from "./MarkedText";
import { momentOf, useWhen } from "./time";

export function textOf(message: Message): string {
  if (message.deleted) return "Original message was deleted.";
  return message.blocked ? "Blocked message" : message.body;
}

export function Byline({ message: { author, createdAt, pinned } }: { message: Message }) {
  const whenOf = useWhen();
  return (
    <div className="byline">
      {author && <Name account={author} />}{" "}
      <time dateTime={createdAt} title={momentOf(createdAt)}>
        {whenOf(createdAt)}
      </time>{" "}
      {pinned && (
        <span className="pinned">
          <Pin aria-hidden />
          Pinned{" "}
        </span>
      )}
    </div>
  );
}

/** `myName` is the username whose mentions stand out. */
export function Body({ message, myName }: { message: Message; myName?: string }) {
  if (!message.author) return <p className="body absent">{textOf(message)}</p>;
  return (
    <p className="body" dir="auto">
      <span>
        <MarkedText text={message.body} serverId={message.serverId} myName={myName} />
      </span>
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

/** A message as a dialog shows it, to say which one is meant. */
export function Quoted({ message }: { message: Message }) {
  return (
    <div className="message quoted">
      <Avatar account={message.author} />
      <Byline message={message} />
      <Body message={message} />
    </div>
  );
}
