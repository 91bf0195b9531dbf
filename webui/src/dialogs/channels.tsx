import { useState } from "react";
import type { Channel, Server } from "../api/types";
import { useSession } from "../app/hooks";
import { http } from "../app/http";
import { channelUrl } from "../app/router";
import { goTo } from "../app/view";
import { CHANNELS } from "../store/queries";
import { type Closable, FormDialog } from "../ui/Dialog";
import { Checkbox, Field } from "../ui/Fields";

const NAME_HINT = "Like release-plans or team-2.";

export function CreateChannel({ server, onClose }: Closable & { server: Server }) {
  const { loader } = useSession();
  const [name, setName] = useState("");
  const [hidden, setHidden] = useState(false);
  const create = async () => {
    const channel = await http.send<Channel>("POST", `/servers/${server.id}/channels`, { name, private: hidden });
    await loader.load(CHANNELS);
    goTo(channelUrl(channel));
  };
  return (
    <FormDialog title="Create channel" confirm="Create" action={create} onClose={onClose}>
      <Field label="Channel name" hint={NAME_HINT} value={name} onChange={setName} />
      <Checkbox
        label="Private"
        hint="Only you, the server's owner, and the people and roles that are let in will see it."
        checked={hidden}
        onChange={setHidden}
      />
    </FormDialog>
  );
}

export function RenameChannel({ channel, onClose }: Closable & { channel: Channel }) {
  const [name, setName] = useState(channel.name);
  return (
    <FormDialog
      title="Rename channel"
      confirm="Rename"
      action={() => http.send("PATCH", `/channels/${channel.id}`, { name })}
      onClose={onClose}
    >
      <Field label="Channel name" hint={NAME_HINT} value={name} onChange={setName} />
    </FormDialog>
  );
}

export function DeleteChannel({ channel, onClose }: Closable & { channel: Channel }) {
  return (
    <FormDialog
      title="Delete channel"
      description={
        <>
          <b>#{channel.name}</b> and every message in it will be gone for everyone, for good.
        </>
      }
      confirm="Delete"
      danger
      action={() => http.send("DELETE", `/channels/${channel.id}`)}
      onClose={onClose}
    />
  );
}
