import type { Agent, Event } from "../../api/types";
import { mapChanged, removeWhere, withField } from "./arrays";
import { updateAccount } from "./people";

export function updateAgents(agents: Agent[], event: Event): Agent[] {
  if (event.type === "member.removed") return removeWhere(agents, ({ account }) => account.id === event.accountId);
  return mapChanged(agents, (agent) =>
    event.type === "commands.updated" && event.accountId === agent.account.id
      ? { ...agent, commands: event.commands }
      : withField(agent, "account", updateAccount(agent.account, event)),
  );
}
