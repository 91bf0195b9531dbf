import { UserMinus } from "lucide-react";
import { type FormEvent, useEffect, useState } from "react";
import type { Channel } from "../api/types";
import { attempt, DIALOG } from "../app/actions";
import { useData, useEntry, useMe, useSession } from "../app/hooks";
import { http } from "../app/http";
import { membersNamed } from "../store/queries";
import { Button, IconButton } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { Field, Toggle } from "../ui/Fields";
import { Waiting } from "../ui/States";
import { Person } from "./Person";

const LAST_WAY_IN = "Without this, you lose the channel at once.";

export function ChannelMembers({ channel, manages, onClose }: Closable & { channel: Channel; manages: boolean }) {
  const { serverId, id: channelId } = channel;
  const entry = useEntry({ kind: "access", serverId, channelId });
  const access = entry?.value;
  const { loader } = useSession();
  useEffect(() => {
    // The Members panel can wait for a delayed refetch, but this dialog must be live.
    if (entry?.dueWithin) void loader.load(entry.query, "again");
  }, [loader, entry]);
  const roles = useData({ kind: "roles", serverId });
  const [username, setUsername] = useState("");
  const path = `/channels/${channelId}`;
  const me = useMe();
  const myRoleIds = useData(membersNamed(serverId, me.username))?.members.find(({ id }) => id === me.id)?.roleIds ?? [];
  // These are the ids that let this person in: their own if they are listed, and those of their roles.
  const waysIn = [
    ...(access?.members.some(({ id }) => id === me.id) ? [me.id] : []),
    ...myRoleIds.filter((id) => access?.roleIds.includes(id)),
  ];
  const isLastWayIn = (id: number) => manages && waysIn.length === 1 && waysIn[0] === id;

  const add = async (event: FormEvent) => {
    event.preventDefault();
    const added = await attempt(DIALOG, () => http.send("POST", `${path}/members`, { username }));
    // The field is cleared only if it is unchanged, because the person may already be typing the next name.
    if (added) setUsername((typed) => (typed === username ? "" : typed));
  };

  return (
    <Dialog title="Channel members" description={`Who can see #${channel.name}.`} onClose={onClose}>
      {manages && (
        <form onSubmit={add}>
          <Field label="Username" value={username} onChange={setUsername}>
            <Button type="submit" tone="accent">
              Add
            </Button>
          </Field>
        </form>
      )}
      {!access && <Waiting entry={entry} rows={2} />}
      <ul className="items">
        {access?.members.map((member) => (
          <Person key={member.id} account={member}>
            {member.owner && <span className="tag owner">Owner</span>}
            {!member.owner && isLastWayIn(member.id) && <span className="hint">{LAST_WAY_IN}</span>}
            {manages && !member.owner && (
              <IconButton
                icon={UserMinus}
                label="Remove"
                danger
                onClick={() => attempt(DIALOG, () => http.send("DELETE", `${path}/members/${member.id}`))}
              />
            )}
          </Person>
        ))}
      </ul>
      {access && roles && (
        <fieldset>
          <legend>Roles with access</legend>
          {roles.length === 0 && <p className="hint">This server has none yet.</p>}
          {roles.map(({ id, name }) => (
            <Toggle
              key={id}
              owner={DIALOG}
              label={name}
              hint={isLastWayIn(id) ? LAST_WAY_IN : undefined}
              disabled={!manages}
              checked={access.roleIds.includes(id)}
              save={(admit) => http.send(admit ? "PUT" : "DELETE", `${path}/roles/${id}`)}
            />
          ))}
        </fieldset>
      )}
    </Dialog>
  );
}
