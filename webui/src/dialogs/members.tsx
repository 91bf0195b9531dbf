import { Shield } from "lucide-react";
import type { Member, Server } from "../api/types";
import { DIALOG } from "../app/actions";
import { useEntry } from "../app/hooks";
import { http } from "../app/http";
import { type Closable, Dialog, FormDialog } from "../ui/Dialog";
import { Toggle } from "../ui/Fields";
import { Empty, Waiting } from "../ui/States";
import { BlockAccount } from "./blocking";

export type MemberAction = "roles" | "remove" | "ban" | "block";

type Props = Closable & { server: Server; member: Member };

export function MemberDialog({ action, ...props }: Props & { action: MemberAction }) {
  if (action === "roles") return <EditRoles {...props} />;
  const { server, member, onClose } = props;
  if (action === "block") return <BlockAccount account={member} onClose={onClose} />;
  const { outcome, ...dialog } = {
    remove: {
      title: "Remove member",
      confirm: "Remove",
      outcome: "will be out of this server at once, but can come back with an invitation.",
      action: () => http.send("DELETE", `/servers/${server.id}/members/${member.id}`),
    },
    ban: {
      title: "Ban member",
      confirm: "Ban",
      outcome: "will be out of this server at once, and can't come back until that is lifted.",
      action: () => http.send("PUT", `/servers/${server.id}/bans/${member.id}`),
    },
  }[action];
  const description = (
    <>
      <b>{member.username}</b> {outcome}
    </>
  );
  return <FormDialog danger description={description} onClose={onClose} {...dialog} />;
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
