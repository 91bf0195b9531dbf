import { Shield } from "lucide-react";
import { useState } from "react";
import type { Member, Server } from "../api/types";
import { DIALOG } from "../app/actions";
import { useEntry } from "../app/hooks";
import { http } from "../app/http";
import { withParameters } from "../store/queries";
import { fullName } from "../ui/Avatar";
import { type Closable, Dialog, FormDialog } from "../ui/Dialog";
import { Toggle } from "../ui/Fields";
import { Empty, Waiting } from "../ui/States";
import { BlockAccount } from "./blocking";
import { ReasonField } from "./sanctions";

export type MemberAction = "roles" | "remove" | "block";

type Props = Closable & { server: Server; member: Member };

export function MemberDialog({ action, ...props }: Props & { action: MemberAction }) {
  if (action === "roles") return <EditRoles {...props} />;
  if (action === "remove") return <RemoveMember {...props} />;
  return <BlockAccount account={props.member} onClose={props.onClose} />;
}

function RemoveMember({ server, member, onClose }: Props) {
  const [reason, setReason] = useState("");
  return (
    <FormDialog
      title="Remove member"
      description={
        <>
          <b>{fullName(member)}</b> will be out of this server at once, but can come back with an invitation.
        </>
      }
      confirm="Remove"
      danger
      action={() => http.send("DELETE", withParameters(`/servers/${server.id}/members/${member.id}`, { reason }))}
      onClose={onClose}
    >
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}

function EditRoles({ server, member, onClose }: Props) {
  const entry = useEntry({ kind: "roles", serverId: server.id });
  return (
    <Dialog
      title="Edit roles"
      description={
        <>
          Changes apply to <b>{member.username}</b> at once.
        </>
      }
      onClose={onClose}
    >
      {!entry?.value && <Waiting entry={entry} rows={2} />}
      {entry?.value?.length === 0 && (
        <Empty icon={Shield}>There are none yet. Make one under Roles, the shield below the channels.</Empty>
      )}
      <div>
        {entry?.value?.map(({ id, name }) => (
          <Toggle
            key={id}
            owner={DIALOG}
            label={name}
            checked={member.roleIds.includes(id)}
            save={(give) =>
              http.send(give ? "PUT" : "DELETE", `/servers/${server.id}/members/${member.id}/roles/${id}`)
            }
          />
        ))}
      </div>
    </Dialog>
  );
}
