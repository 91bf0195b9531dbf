/**
 * Helps people to choose whether they see agents. What someone who hides them is shown here, and what their browser
 * asks for, depends only on the server's setting and on who its people are.
 */
import { Bot } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Server } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { focusComposer } from "../app/focus";
import { useData } from "../app/hooks";
import { http } from "../app/http";
import { useStored } from "../app/useStored";
import { COMMAND, namesIn } from "../messages/text";
import { membersNamed, membersOf } from "../store/queries";
import { Button } from "../ui/Button";

/** Each name may cost a request. */
const MAX_NAMES = 5;
/** Other chats give these a meaning, so they aren't meant for an agent. */
const CROWDS = ["everyone", "here", "all", "channel"];

export const setShowAgents = ({ id }: Server, showAgents: boolean) =>
  http.send("PUT", `/servers/${id}/view`, { showAgents });

/** Asks once in this browser. Someone who has shown agents by any means has answered. */
export function AgentsQuestion({ server }: { server: Server }) {
  const [answered, store] = useStored(`hearth:agents-answered:${server.id}`);
  useEffect(() => {
    if (server.showAgents && !answered) store("yes");
  });
  if (answered || server.showAgents || !server.allowAgents) return null;
  return (
    <div className="notice-row question">
      <Bot aria-hidden />
      <p>This server lets AI agents take part. Do you want to see what they write?</p>
      <Choice server={server} yes="Show them" no="Keep them hidden" onDecline={() => store("yes")} />
    </div>
  );
}

/** Follows a message that may have been meant for an agent, from someone who wouldn't see the answer. */
export function AgentsOffer({ server, sent, onDecline }: { server: Server; sent: string; onDecline(): void }) {
  const offer = (
    <div className="composer-note offer">
      <p>If that was meant for an agent, any answer is hidden from you.</p>
      <Choice server={server} yes="Show answers" no="No thanks" onDecline={onDecline} />
    </div>
  );
  if (COMMAND.exec(sent)?.[3]) return offer;
  // Code has its own uses for @.
  const [prose = ""] = sent.split("```", 1);
  const names = namesIn(prose).filter((name) => !CROWDS.includes(name));
  return (
    <IfAny serverId={server.id} names={names} isPerson={false}>
      {offer}
    </IfAny>
  );
}

/** For a reply under an agent's message. It can't say who hides agents, because nobody is told that. */
export function HiddenThreadWarning({ serverId, text }: { serverId: number; text: string }) {
  return (
    <IfAny serverId={serverId} names={namesIn(text)} isPerson>
      <p className="composer-note">
        This thread is under an agent's message, so people who hide agents won't see it or your mention.
      </p>
    </IfAny>
  );
}

function Choice({ server, yes, no, onDecline }: { server: Server; yes: string; no: string; onDecline(): void }) {
  // Either answer takes these buttons away.
  const answer = (action: () => unknown) => (event: { currentTarget: HTMLElement }) => {
    focusComposer(event.currentTarget.closest("main, aside"));
    action();
  };
  return (
    <div className="editor-actions">
      <Button tone="accent" onClick={answer(() => attempt(TOAST, () => setShowAgents(server, true)))}>
        {yes}
      </Button>
      <Button tone="quiet" onClick={answer(onDecline)}>
        {no}
      </Button>
    </div>
  );
}

interface IfAnyProps {
  serverId: number;
  names: string[];
  isPerson: boolean;
  children: ReactNode;
}

/** Shows its children if one of the names is that of a person in the server or, with `isPerson` false, if one isn't. */
function IfAny({ names: [name, ...rest], ...props }: IfAnyProps): ReactNode {
  const { serverId, isPerson, children } = props;
  const first = useData(name ? membersOf(serverId) : null);
  const named = useData(name && first?.hasMore ? membersNamed(serverId, name) : null);
  const known = first?.hasMore ? named : first;
  if (!known) return null;
  const found = known.members.some(({ kind, username }) => kind === "human" && username.toLowerCase() === name);
  return found === isPerson ? children : <IfAny names={rest.slice(0, MAX_NAMES - 1)} {...props} />;
}
