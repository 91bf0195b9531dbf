/** How timeouts, reports and the audit log follow events. */
import type { Audit, Event, MemberTimeout, Reports } from "../../api/types";
import { mapChanged, removeWhere, withField } from "./arrays";
import { updateAllFound } from "./found";
import { byName, updateAccount } from "./people";

export function updateTimeouts(timeouts: MemberTimeout[], event: Event): MemberTimeout[] {
  const without = (id: number) => removeWhere(timeouts, ({ account }) => account.id === id);
  if (event.type === "timeout.removed") return without(event.accountId);
  const changed =
    event.type === "timeout.added"
      ? [...without(event.timeout.account.id), event.timeout]
      : mapChanged(timeouts, (timeout) => withField(timeout, "account", updateAccount(timeout.account, event)));
  return changed === timeouts ? timeouts : changed.sort((a, b) => (byName(a.account, b.account) ? -1 : 1));
}

export function updateReports(queue: Reports, event: Event): Reports {
  const open = removeWhere(updateAllFound(queue.reports, event), ({ message }) => message.deleted);
  return withField(queue, "reports", open);
}

/** Entries never change, but the names of the accounts in them do. */
export function updateAudit(audit: Audit, event: Event): Audit {
  const entries = mapChanged(audit.entries, (entry) =>
    withField(
      withField(entry, "actor", updateAccount(entry.actor, event)),
      "account",
      updateAccount(entry.account, event),
    ),
  );
  return withField(audit, "entries", entries);
}
