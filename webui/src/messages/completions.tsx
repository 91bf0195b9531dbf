/** What can finish the word before the caret: a member's name after @, or an agent's command after a leading slash. */
import type { ReactNode } from "react";
import { useAgents } from "../agents/useAgents";
import { NAME_CHARACTER } from "../api/text.json";
import { Avatar, Name } from "../ui/Avatar";
import { COMMAND, nameSoFar } from "./text";
import { useMentionable } from "./useMentionable";

const MAX_COMMANDS = 6;
const REST_OF_NAME = new RegExp(`^${NAME_CHARACTER}* ?`);

export interface Completion {
  id: number | string;
  /** The whole text once it is chosen: what is then before the caret, and what is after it. */
  head: string;
  tail: string;
  /** It has been typed in full. */
  isTyped: boolean;
  drawn: ReactNode;
}

export interface Audience {
  /** The server whose members can be mentioned. */
  serverId?: number | null;
  /** Agents read this place, and the person shows them. */
  withAgents?: boolean;
}

export function useCompletions(text: string, caret: number | null, audience: Audience) {
  const names = useNames(text, caret, audience);
  const commands = useCommands(text, caret, audience);
  return commands.length ? { label: "Commands", options: commands } : { label: "People to mention", options: names };
}

function useNames(text: string, caret: number | null, { serverId, withAgents }: Audience): Completion[] {
  const before = text.slice(0, caret ?? 0);
  const typed = nameSoFar(before);
  const start = typed?.toLowerCase();
  return useMentionable(serverId, start, withAgents).map((member) => ({
    id: member.id,
    head: `${before.slice(0, before.length - (typed?.length ?? 0))}${member.username} `,
    tail: text.slice(before.length).replace(REST_OF_NAME, ""),
    isTyped: member.username.toLowerCase() === start,
    drawn: (
      <>
        <Avatar account={member} />
        <Name account={member} />
      </>
    ),
  }));
}

function useCommands(text: string, caret: number | null, { serverId, withAgents }: Audience): Completion[] {
  const [typed = "", address = "", addressee, start = ""] = COMMAND.exec(text) ?? [];
  const agents = useAgents(withAgents && serverId && typed && caret === typed.length ? serverId : undefined) ?? [];
  const all = agents
    .filter(({ account }) => !addressee || account.username.toLowerCase() === addressee.toLowerCase())
    .flatMap(({ account, commands }) => commands.map((command) => ({ ...command, account })))
    .filter(({ name }) => name.startsWith(start.toLowerCase()))
    .sort((a, b) => a.name.localeCompare(b.name));
  return all.slice(0, MAX_COMMANDS).map(({ name, description, account }) => {
    // Every agent that has the command would answer, unless one is named.
    const shared = all.some((other) => other.name === name && other.account !== account);
    return {
      id: `${account.id}/${name}`,
      head: `${shared ? `@${account.username} ` : address}/${name} `,
      tail: text.slice(typed.length).replace(/^ /, ""),
      isTyped: name === start.toLowerCase(),
      drawn: (
        <>
          <b className="name">/{name}</b> <bdi className="label about">{description}</bdi>{" "}
          <span className="hint">{account.username}</span>
        </>
      ),
    };
  });
}
