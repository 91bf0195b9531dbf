/** Puts the audit log's entries into words. */
import type { AuditEntry, Override, Permission } from "../api/types";
import { PERMISSIONS } from "../dialogs/Roles";
import { isolated, listed } from "../messages/text";
import { spanOf } from "../messages/time";
import { fullName } from "../ui/Avatar";

interface Changes extends Partial<Pick<Override, "send" | "delete">> {
  name?: string;
  topic?: string | null;
  category?: string | null;
  private?: boolean;
  allowAgents?: boolean;
  permissions?: Permission[];
  seconds?: number;
  deleteSeconds?: number;
}

const SETTINGS = { allow: "allowed", deny: "denied", default: "left at the default" };

const quoted = (text: string) => `“${isolated(text)}”`;
const powersOf = (permissions: Permission[]) =>
  listed(permissions.map((each) => PERMISSIONS[each])) || "no permissions";
const those = (...deeds: (string | false | undefined)[]) => listed(deeds.filter((deed) => typeof deed === "string"));

/** What an entry's actor did: the sentence that follows their name. */
export function deedOf({ action, account, channelName, roleName, changes }: AuditEntry): string {
  const set: Changes = changes;
  const person = account ? fullName(account) : "someone";
  const channel = `#${channelName}`;
  const role = `the role ${quoted(roleName ?? "")}`;
  const admitted = account ? person : role;
  const described = (what: "topic" | "category") =>
    set[what] !== undefined &&
    (set[what] ? `set the ${what} of ${channel} to ${quoted(set[what])}` : `cleared the ${what} of ${channel}`);

  switch (action) {
    case "member.removed":
      return `removed ${person}`;
    case "member.banned":
      return `banned ${person}`;
    case "member.unbanned":
      return `lifted the ban on ${person}`;
    case "member.messages_deleted":
      return `deleted ${spanOf(set.deleteSeconds ?? 0)} of messages by ${person}`;
    case "member.timed_out":
      return `timed out ${person} for ${spanOf(set.seconds ?? 0)}`;
    case "member.timeout_lifted":
      return `lifted the timeout of ${person}`;
    case "message.deleted":
      return `deleted a message by ${person} in ${channel}`;
    case "role.created":
      return `created ${role}, with ${powersOf(set.permissions ?? [])}`;
    case "role.updated":
      return (
        those(
          set.permissions && `changed ${role} to have ${powersOf(set.permissions)}`,
          set.name && `renamed ${role} to ${quoted(set.name)}`,
        ) || `saved ${role} unchanged`
      );
    case "role.deleted":
      return `deleted ${role}`;
    case "role.given":
      return `gave ${role} to ${person}`;
    case "role.taken":
      return `took ${role} from ${person}`;
    case "channel.created":
      return `created the ${set.private ? "private " : ""}channel ${channel}`;
    case "channel.updated":
      return those(described("topic"), described("category"), set.name && `renamed ${channel} to #${set.name}`);
    case "channel.deleted":
      return `deleted the channel ${channel}`;
    case "channel.access_given":
      return `opened ${channel} to ${admitted}`;
    case "channel.access_taken":
      return `closed ${channel} to ${admitted}`;
    case "channel.override_set": {
      const [sending, deleting] = [SETTINGS[set.send ?? "default"], SETTINGS[set.delete ?? "default"]];
      return `set the permissions of ${roleName ? role : "everyone"} in ${channel}: sending is ${sending}, and deleting is ${deleting}`;
    }
    case "webhook.created":
      return `created the webhook ${quoted(set.name ?? "")} in ${channel}`;
    case "webhook.revoked":
      return `revoked the webhook ${quoted(set.name ?? "")} in ${channel}`;
    case "invite.replaced":
      return "replaced the invite code";
    case "server.updated":
      return those(
        set.name && `renamed the server to ${quoted(set.name)}`,
        set.allowAgents !== undefined && (set.allowAgents ? "allowed agents" : "stopped allowing agents"),
      );
    case "server.handed_over":
      return `handed the server over to ${person}`;
  }
}
