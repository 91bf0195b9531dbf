import { Pencil, Shield, Trash2 } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Permission, Role, Server } from "../api/types";
import { attempt, DIALOG } from "../app/actions";
import { useEntry } from "../app/hooks";
import { http } from "../app/http";
import { Button, IconButton } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { Checkbox, Field } from "../ui/Fields";
import { Waiting } from "../ui/States";

export const PERMISSIONS: Record<Permission, string> = {
  manageChannels: "Manage channels",
  deleteMessages: "Delete messages",
  removeMembers: "Remove members",
  banMembers: "Ban members",
};

export function Roles({ server, onClose }: Closable & { server: Server }) {
  const entry = useEntry({ kind: "roles", serverId: server.id });
  const [changingId, setChangingId] = useState<number>();
  const changing = entry?.value?.find(({ id }) => id === changingId);
  const path = `/servers/${server.id}/roles`;
  return (
    <Dialog
      title="Roles"
      description="Share the work of running this server. Hand them out in the member list."
      wide
      onClose={onClose}
    >
      {!entry?.value && <Waiting entry={entry} rows={1} />}
      <ul className="items">
        {entry?.value?.map((role) => (
          <RoleItem key={role.id} role={role} path={`${path}/${role.id}`} onChange={() => setChangingId(role.id)} />
        ))}
      </ul>
      <RoleForm key={changing?.id} path={path} role={changing} onDone={() => setChangingId(undefined)} />
    </Dialog>
  );
}

function RoleItem({ role, path, onChange }: { role: Role; path: string; onChange(): void }) {
  const [deleting, setDeleting] = useState(false);
  const powers = role.permissions.map((permission) => PERMISSIONS[permission]).join(", ") || "No permissions";
  return (
    <li>
      <Shield aria-hidden />
      <span className="label">
        <bdi className="name">{role.name}</bdi>{" "}
        <span className="hint">{deleting ? "Everyone who holds it will lose it." : powers}</span>
      </span>
      {deleting ? (
        <>
          <Button tone="quiet" autoFocus onClick={() => setDeleting(false)}>
            Keep
          </Button>
          <Button tone="danger" onClick={() => attempt(DIALOG, () => http.send("DELETE", path))}>
            Delete role
          </Button>
        </>
      ) : (
        <>
          <IconButton icon={Pencil} label="Change" onClick={onChange} />
          <IconButton icon={Trash2} label="Discard" danger onClick={() => setDeleting(true)} />
        </>
      )}
    </li>
  );
}

const BLANK = { name: "", permissions: [] as Permission[] };

/** Edits `role`, or creates a role if none is given. */
function RoleForm({ path, role, onDone }: { path: string; role?: Role; onDone(): void }) {
  const [form, setForm] = useState(role ? { name: role.name, permissions: role.permissions } : BLANK);
  const submit = async (event: FormEvent) => {
    event.preventDefault();
    const save = () => (role ? http.send("PATCH", `${path}/${role.id}`, form) : http.send("POST", path, form));
    if (role) return (await attempt(DIALOG, save)) && onDone();
    // The form is cleared at once, so that none of its values end up in the next role. A refusal restores them.
    setForm(BLANK);
    if (!(await attempt(DIALOG, save))) setForm((typed) => (typed === BLANK ? form : typed));
  };
  const grant = (permission: Permission, granted: boolean) => {
    const others = form.permissions.filter((other) => other !== permission);
    setForm({ ...form, permissions: granted ? [...others, permission] : others });
  };
  return (
    <form className="role-form" onSubmit={submit}>
      <Field label="Role name" autoFocus value={form.name} onChange={(name) => setForm({ ...form, name })} />
      <div className="permissions">
        {(Object.keys(PERMISSIONS) as Permission[]).map((permission) => (
          <Checkbox
            key={permission}
            label={PERMISSIONS[permission]}
            checked={form.permissions.includes(permission)}
            onChange={(granted) => grant(permission, granted)}
          />
        ))}
      </div>
      <div className="editor-actions">
        <Button type="submit" tone="accent">
          {role ? "Save role" : "Create role"}
        </Button>
        {role && (
          <Button tone="quiet" onClick={onDone}>
            Keep as it was
          </Button>
        )}
      </div>
    </form>
  );
}
