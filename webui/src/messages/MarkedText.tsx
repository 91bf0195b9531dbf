/** Draws plain text with its links, mentions and code. Every character stays on screen, as it was typed. */
import { Copy } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { LINK, MENTION } from "../api/text.json";
import { useStore } from "../app/hooks";
import { channelUrl } from "../app/router";
import { goTo } from "../app/view";
import { CHANNELS } from "../store/queries";
import { dataOf } from "../store/state";
import { IconButton } from "../ui/Button";
import { useCopy } from "../ui/useCopy";
import { codeOf, fencesIn } from "./fences";

const LINKS = new RegExp(LINK, "g");
const MENTIONS = new RegExp(MENTION, "g");
const CHANNEL_NAMES = /(?<![\w#&/])#([a-z0-9-]{1,32})(?![\w-])/gi;
const CLOSING_PUNCTUATION = ".,;:!?'";

/** Props for a link to an address that someone else gave. */
export const OUTWARD_LINK = { target: "_blank", rel: "noopener noreferrer nofollow", onClick: stayInTheApp };

interface Props {
  text: string;
  /** The server whose channels the text can name. */
  serverId?: number | null;
  /** The username whose mentions stand out. */
  myName?: string;
}

export function MarkedText({ text, serverId, myName }: Props) {
  const withChannels = (plain: string) =>
    marked(plain, CHANNEL_NAMES, ({ 0: typed, index }) =>
      serverId ? [<ChannelLink key={index} typed={typed} serverId={serverId} />, typed] : undefined,
    );
  const prose = (plain: string) => marked(plain, LINKS, toLink, (rest) => withMentions(rest, myName, withChannels));
  const parts: ReactNode[] = [];
  let done = 0;
  for (const fence of fencesIn(text)) {
    const code = codeOf(text, fence);
    if (!code) continue;
    parts.push(
      prose(text.slice(done, fence.start)),
      <Code key={fence.start} code={code}>
        {marked(text.slice(fence.start, fence.end), LINKS, toLink)}
      </Code>,
    );
    done = fence.end;
  }
  return [...parts, prose(text.slice(done))];
}

function Code({ code, children }: { code: string; children: ReactNode }) {
  const { icon, copy } = useCopy(Copy);
  return (
    <span className="code" dir="ltr">
      {/* It takes the focus, so that the arrow keys can scroll it. */}
      <code tabIndex={0}>{children}</code>
      <IconButton icon={icon} label="Copy code" onClick={() => copy(code)} />
    </span>
  );
}

/** A name is a link only for those who can see such a channel. */
function ChannelLink({ typed, serverId }: { typed: string; serverId: number }) {
  const name = typed.slice(1).toLowerCase();
  const id = useStore(
    (state) => dataOf(state, CHANNELS)?.find((channel) => channel.serverId === serverId && channel.name === name)?.id,
  );
  if (!id) return typed;
  return (
    <a className="channel-link" href={channelUrl({ serverId, id })} dir="ltr" onClick={stayInTheApp}>
      {typed}
    </a>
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
export function withMentions(text: string, myName?: string, rest?: (text: string) => ReactNode): ReactNode[] {
  const toMention = ({ 0: mention, 1: name, index }: RegExpExecArray): [ReactNode, string] | undefined => {
    if (!name) return;
    const element = (
      <bdi key={index} className={name.toLowerCase() === myName?.toLowerCase() ? "mention" : undefined}>
        {mention}
      </bdi>
    );
    return [element, mention];
  };
  return marked(text, MENTIONS, toMention, rest);
}

function toLink({ 0: found, index }: RegExpExecArray): [ReactNode, string] | undefined {
  let end = found.length;
  while (CLOSING_PUNCTUATION.includes(found.charAt(end - 1))) end--;
  const address = found.slice(0, end);
  if (!URL.canParse(address)) return;
  const link = (
    <a key={index} href={address} dir="ltr" {...OUTWARD_LINK}>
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
