import { Hash, Lock } from "lucide-react";
import { type Account, WEBHOOK_USERNAME } from "../api/types";
import { type Feed, isChannel } from "../app/feed";
import { isolated } from "../messages/text";

const HUES = 8;
const MAX_COUNT = 9999;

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

const isWebhook = ({ username }: Account) => username === WEBHOOK_USERNAME;
/** What shows beside a display name. A webhook can't be mentioned, so it has no @. */
const handleOf = (account: Account) => (isWebhook(account) ? "webhook" : `@${account.username}`);

export function Avatar({ account }: { account: Account | null }) {
  const name = (account && (isWebhook(account) ? account.displayName : account.username)) ?? "";
  const hue = account ? hueOf(name) : "none";
  return (
    <span className="avatar" data-hue={hue} data-kind={account?.kind} data-initials={initialsOf(name)} aria-hidden />
  );
}

/** Both names as plain text. */
export const fullName = (account: Account) =>
  account.displayName ? `${isolated(account.displayName)} (${handleOf(account)})` : account.username;

/** Anyone can choose any display name, so the username always shows with it. */
export function Name({ account }: { account: Account }) {
  const { username, displayName } = account;
  return (
    <>
      {displayName ? (
        <span className="names" title={fullName(account)}>
          <bdi className="name">{displayName}</bdi> <span className="username">{handleOf(account)}</span>
        </span>
      ) : (
        <span className="name">{username}</span>
      )}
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
export function Count({ value, id, orMore }: { value: number; id?: string; orMore?: boolean }) {
  if (value <= 0) return null;
  return (
    <span className="count" id={id} aria-hidden={id !== undefined}>
      {Math.min(value, MAX_COUNT)}
      {(orMore || value > MAX_COUNT) && "+"}
    </span>
  );
}

export function FeedIcon({ feed }: { feed: Feed }) {
  if (!isChannel(feed)) return <Avatar account={feed.with} />;
  return feed.private ? <Lock aria-hidden /> : <Hash aria-hidden />;
}

/** Follows a conversation's name, which is the username alone. */
export function DisplayNameOf({ feed }: { feed: Feed }) {
  if (isChannel(feed) || !feed.with.displayName) return null;
  return (
    <bdi className="also-named" aria-hidden>
      {feed.with.displayName}
    </bdi>
  );
}
