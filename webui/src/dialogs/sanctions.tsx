/** Bans and timeouts. */
import { Gavel, Timer } from "lucide-react";
import { useState } from "react";
import { asRefusal, Refusal } from "../api/http";
import type { Account, Server } from "../api/types";
import { attempt, DIALOG } from "../app/actions";
import { useData } from "../app/hooks";
import { http } from "../app/http";
import { moderate, showConfirmation } from "../app/view";
import { DAY, HOUR, MINUTE, momentOf, spanOf } from "../messages/time";
import { fullName } from "../ui/Avatar";
import { Button } from "../ui/Button";
import { type Closable, FormDialog } from "../ui/Dialog";
import { ProseField, Select } from "../ui/Fields";
import { canBlock } from "./blocking";

const SANCTIONS = [
  { kind: "timeout", label: "Time out", icon: Timer, needs: "removeMembers" },
  { kind: "ban", label: "Ban", icon: Gavel, needs: "banMembers" },
] as const;

const SWEEPS: [number, string][] = [
  [0, "Keep them all"],
  [HOUR, "Delete the last hour"],
  [DAY, "Delete the last day"],
  [7 * DAY, "Delete the last week"],
];
const TIMEOUTS = [MINUTE, 10 * MINUTE, HOUR, DAY, 7 * DAY, 28 * DAY];

type Props = Closable & { server: Server; account: Account };

/** What the person may do to a message's author, who may have left the server since. */
export function sanctionsFor(server: Server | undefined, me: Account, account: Account | null) {
  if (!server || !account || !canBlock(me, account) || account.id === server.ownerId) return [];
  return SANCTIONS.filter(({ needs }) => server.permissions.includes(needs)).map(({ kind, label, icon }) => ({
    label,
    icon,
    ask: () => moderate({ kind, serverId: server.id, account }),
  }));
}

export function ReasonField(props: { hint?: string; value: string; onChange(text: string): void }) {
  return <ProseField label="Reason" hint="Optional. It is kept in the audit log." {...props} />;
}

export function BanMember({ server, account, onClose }: Props) {
  const [reason, setReason] = useState("");
  const [deleteSeconds, setDeleteSeconds] = useState(0);
  const ban = () =>
    http.send("PUT", `/servers/${server.id}/bans/${account.id}`, { reason, deleteSeconds, former: true });
  return (
    <FormDialog
      title="Ban member"
      description={
        <>
          <b>{fullName(account)}</b> will be out of this server at once, and can't come back until that is lifted.
        </>
      }
      confirm="Ban"
      danger
      action={ban}
      onClose={onClose}
    >
      <ReasonField value={reason} onChange={setReason} />
      {server.permissions.includes("deleteMessages") && (
        <Select
          label="Their recent messages"
          hint={deleteSeconds ? "In the channels where you may delete. This can't be undone." : undefined}
          options={SWEEPS}
          value={deleteSeconds}
          onChange={setDeleteSeconds}
        />
      )}
    </FormDialog>
  );
}

const timeoutPath = (server: Server, account: Account) => `/servers/${server.id}/members/${account.id}/timeout`;

export const liftTimeout = (server: Server, account: Account) =>
  attempt(DIALOG, () => http.send("DELETE", timeoutPath(server, account)));

export function TimeOut({ server, account, onClose }: Props) {
  const [reason, setReason] = useState("");
  const [seconds, setSeconds] = useState(HOUR);
  const current = useData({ kind: "timeouts", serverId: server.id })?.find((each) => each.account.id === account.id);
  const impose = async () => {
    await http.send("PUT", timeoutPath(server, account), { seconds, reason }).catch((error) => {
      throw asRefusal(error).status === 404
        ? new Refusal("They have left this server, so they can only be banned.")
        : error;
    });
    showConfirmation(`${fullName(account)} is timed out for ${spanOf(seconds)}.`);
  };
  return (
    <FormDialog
      title="Time out"
      description={
        <>
          <b>{fullName(account)}</b> will still read this server, but can't send, edit or react in it.
        </>
      }
      confirm="Time out"
      danger
      action={impose}
      onClose={onClose}
    >
      <ReasonField hint="Optional. They are shown it." value={reason} onChange={setReason} />
      <Select
        label="How long"
        options={TIMEOUTS.map((each) => [each, spanOf(each)])}
        value={seconds}
        onChange={setSeconds}
      />
      {current && (
        <div className="aside-action">
          <p className="hint">They are timed out until {momentOf(current.until)}. A new timeout replaces that one.</p>
          <Button onClick={async () => (await liftTimeout(server, account)) && onClose()}>Lift</Button>
        </div>
      )}
    </FormDialog>
  );
}
