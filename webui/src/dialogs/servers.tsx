import { useState } from "react";
import { Refusal } from "../api/http";
import type { Member, Server } from "../api/types";
import { useMe, useSession } from "../app/hooks";
import { http } from "../app/http";
import { serverUrl } from "../app/router";
import { goTo } from "../app/view";
import { bareName } from "../messages/text";
import { CHANNELS, membersNamed, pathOf, SERVERS } from "../store/queries";
import type { Session } from "../store/session";
import { Button } from "../ui/Button";
import { type Closable, FormDialog } from "../ui/Dialog";
import { Field } from "../ui/Fields";
import { DEAD_INVITATION, useInvitation } from "./useInvitation";

type Props = Closable & { server: Server };

/**
 * Opens a server just created or joined. The response may beat its event, so servers and channels are fetched first.
 */
async function enter({ loader }: Session, answer: Promise<Server>): Promise<void> {
  const { id } = await answer;
  await Promise.all([loader.load(SERVERS), loader.load(CHANNELS)]);
  goTo(serverUrl(id));
}

export function CreateServer({ onClose }: Closable) {
  const session = useSession();
  const [name, setName] = useState("");
  return (
    <FormDialog
      title="Create server"
      description="A home for your people. You can invite them as soon as it exists."
      confirm="Create"
      action={() => enter(session, http.send("POST", "/servers", { name }))}
      onClose={onClose}
    >
      <Field label="Server name" value={name} onChange={setName} />
    </FormDialog>
  );
}

export function JoinServer({ code: given = "", onClose }: Closable & { code?: string }) {
  const session = useSession();
  const [code, setCode] = useState(given);
  const { serverName, dead } = useInvitation(given);
  return (
    <FormDialog
      title="Join server"
      description={
        serverName && code === given ? (
          <>
            You've been invited to <b dir="auto">{serverName}</b>. Its members will see your name.
          </>
        ) : dead && code === given ? (
          DEAD_INVITATION
        ) : (
          "Paste the code or link that you were given."
        )
      }
      confirm="Join"
      action={() => enter(session, http.send("POST", "/servers/join", { code }))}
      onClose={onClose}
    >
      <Field label="Invite code" value={code} onChange={setCode} />
    </FormDialog>
  );
}

export function LeaveServer({ server, onHandOver, onClose }: Props & { onHandOver(): void }) {
  const owns = server.ownerId === useMe().id;
  return (
    <FormDialog
      title="Leave server"
      description={
        <>
          You'll need an invitation to come back to <b dir="auto">{server.name}</b>. What you wrote there stays.
        </>
      }
      confirm="Leave"
      danger
      action={() => http.send("POST", `/servers/${server.id}/leave`)}
      onClose={onClose}
    >
      {owns && (
        <div className="aside-action">
          <p className="hint">You own this server, so someone else must take it over first.</p>
          <Button onClick={onHandOver}>Hand over server</Button>
        </div>
      )}
    </FormDialog>
  );
}

export function RenameServer({ server, onClose }: Props) {
  const [name, setName] = useState(server.name);
  return (
    <FormDialog
      title="Rename server"
      confirm="Rename"
      action={() => http.send("PATCH", `/servers/${server.id}`, { name })}
      onClose={onClose}
    >
      <Field label="Server name" value={name} onChange={setName} />
    </FormDialog>
  );
}

export function HandOver({ server, onClose }: Props) {
  const [username, setUsername] = useState("");
  const { transport } = useSession();
  const handOver = async () => {
    const typed = bareName(username).toLowerCase();
    const { value: members } = await transport.get<Member[]>(pathOf(membersNamed(server.id, typed)));
    const heir = members.find((member) => member.kind === "human" && member.username.toLowerCase() === typed);
    if (!heir || heir.owner) throw new Refusal("Type the username of another member of this server.");
    await http.send("PATCH", `/servers/${server.id}`, { ownerId: heir.id });
  };
  return (
    <FormDialog
      title="Hand over server"
      description="The new owner will see every private channel, and only they can hand the server back. You'll keep just the permissions and private channels that you have by name or by role."
      confirm="Hand over"
      danger
      action={handOver}
      onClose={onClose}
    >
      <Field label="New owner" hint="The username of one of its members." value={username} onChange={setUsername} />
    </FormDialog>
  );
}

export function DeleteServer({ server, onClose }: Props) {
  const [name, setName] = useState("");
  const plain = (text: string) => text.trim().toLowerCase().replace(/\s+/g, " ");
  const destroy = async () => {
    if (plain(name) !== plain(server.name)) throw new Refusal("Type the server's name to confirm.");
    await http.send("DELETE", `/servers/${server.id}`);
  };
  return (
    <FormDialog
      title="Delete server"
      description={
        <>
          Every channel and message in <b dir="auto">{server.name}</b> will be gone for everyone, for good.
        </>
      }
      confirm="Delete"
      danger
      action={destroy}
      onClose={onClose}
    >
      <Field label="Server name" hint="Type it to confirm." value={name} onChange={setName} />
    </FormDialog>
  );
}
