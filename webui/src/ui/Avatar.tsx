import { Hash, Lock } from "lucide-react";
import type { Account } from "../api/types";
import { type Feed, isChannel } from "../app/feed";

const HUES = 8;

/** Gives up to two initials. CSS draws them, so that they are not part of any element's text. */
export function initialsOf(name: string): string {
  const words = name.split(/[\s_[\]-]+/).filter(Boolean);
  return words
    .slice(0, 2)
    .map((word) => [...word][0]?.toUpperCase())
    .join("");
}

const hueOf = (name: string) =>
  [...name].reduce((hash, letter) => (hash * 121 + letter.charCodeAt(0)) % 1009, 0) % HUES;

export function Avatar({ account }: { account: Account | null }) {
  const name = account?.username ?? "";
  const hue = account ? hueOf(name) : "none";
  return (
    <span className="avatar" data-hue={hue} data-kind={account?.kind} data-initials={initialsOf(name)} aria-hidden />
  );
}

export function Name({ account }: { account: Account }) {
  return (
    <>
      <span className="name">{account.username}</span>
      {account.kind === "agent" && (
        <>
          {" "}
          <span className="tag agent">Agent</span>
        </>
      )}
    </>
  );
}

/**
 * Shows an unread count. With an `id`, the count is its button's accessible description instead of part of its name.
 */
export function Count({ value, id }: { value: number; id?: string }) {
  if (value <= 0) return null;
  return (
    <span className="count" id={id} aria-hidden={id !== undefined}>
      {value > 9999 ? "9999+" : value}
    </span>
  );
}

export function FeedIcon({ feed }: { feed: Feed }) {
  if (!isChannel(feed)) return <Avatar account={feed.with} />;
  return feed.private ? <Lock aria-hidden /> : <Hash aria-hidden />;
}
