import { useId, useState } from "react";
import type { Channel, Server } from "../api/types";
import { useData, useSession } from "../app/hooks";
import { http } from "../app/http";
import { channelUrl } from "../app/router";
import { goTo } from "../app/view";
import { MarkedText } from "../messages/MarkedText";
import { byCategory } from "../sidebar/categories";
import { CHANNELS } from "../store/queries";
import { type Closable, Dialog, FormDialog } from "../ui/Dialog";
import { Checkbox, Field, ProseField } from "../ui/Fields";

const NAME_HINT = "Like release-plans or team-2.";

export function CreateChannel({ server, onClose }: Closable & { server: Server }) {
  const { loader } = useSession();
  const [name, setName] = useState("");
  const [hidden, setHidden] = useState(false);
  const [category, setCategory] = useState("");
  const create = async () => {
    const channel = await http.send<Channel>("POST", `/servers/${server.id}/channels`, {
      name,
      category,
      private: hidden,
    });
    await loader.load(CHANNELS);
    goTo(channelUrl(channel));
  };
  return (
    <FormDialog title="Create channel" confirm="Create" action={create} onClose={onClose}>
      <Field label="Channel name" hint={NAME_HINT} value={name} onChange={setName} />
      <CategoryField serverId={server.id} value={category} onChange={setCategory} />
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

export function DescribeChannel({ channel, onClose }: Closable & { channel: Channel }) {
  // Only what was typed is sent, so that someone else's change to the other field stays.
  const [changes, setChanges] = useState<{ topic?: string; category?: string }>({});
  return (
    <FormDialog
      title="Topic and category"
      description={
        <>
          Help people to find their way to <b>#{channel.name}</b>.
        </>
      }
      confirm="Save"
      action={() => http.send("PATCH", `/channels/${channel.id}`, changes)}
      onClose={onClose}
    >
      <ProseField
        label="Topic"
        hint="Shown at the top of the channel."
        value={changes.topic ?? channel.topic ?? ""}
        onChange={(topic) => setChanges({ ...changes, topic })}
      />
      <CategoryField
        serverId={channel.serverId}
        value={changes.category ?? channel.category ?? ""}
        onChange={(category) => setChanges({ ...changes, category })}
      />
    </FormDialog>
  );
}

function CategoryField({ serverId, ...field }: { serverId: number; value: string; onChange(text: string): void }) {
  const listId = useId();
  const channels = useData(CHANNELS)?.filter((channel) => channel.serverId === serverId) ?? [];
  return (
    <ProseField label="Category" hint="Optional. Channels that share one are listed together." list={listId} {...field}>
      <datalist id={listId}>
        {byCategory(channels).map(({ name }) => name && <option key={name} value={name} />)}
      </datalist>
    </ProseField>
  );
}

export function Topic({ channel, onClose }: Closable & { channel: Channel }) {
  return (
    <Dialog title={`About #${channel.name}`} onClose={onClose}>
      <p className="body" dir="auto">
        <MarkedText text={channel.topic ?? ""} serverId={channel.serverId} />
      </p>
    </Dialog>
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
