import { useId } from "react";
import type { Channel, Override } from "../api/types";
import { DIALOG, useSetting } from "../app/actions";
import { useData, useEntry } from "../app/hooks";
import { http } from "../app/http";
import { type Closable, Dialog } from "../ui/Dialog";
import { Waiting } from "../ui/States";

const LABELS = { send: "Send messages", delete: "Delete messages" } as const;

export function ChannelPermissions({ channel, onClose }: Closable & { channel: Channel }) {
  const { serverId, id: channelId } = channel;
  const entry = useEntry({ kind: "overrides", serverId, channelId });
  const overrides = entry?.value;
  const roles = useData({ kind: "roles", serverId });
  const targets = [{ id: "everyone" as const, name: "Everyone" }, ...(roles ?? [])];
  return (
    <Dialog
      title="Channel permissions"
      description={`What people may do in #${channel.name}. A role's setting wins over the one for all, and allowing wins over denying.`}
      wide
      onClose={onClose}
    >
      {overrides && roles ? (
        targets.map(({ id, name }) => (
          <Settings
            key={id}
            name={name}
            path={`/channels/${channelId}/overrides/${id}`}
            override={overrides.find(({ target }) => target === id)}
          />
        ))
      ) : (
        <Waiting entry={entry} rows={2} />
      )}
    </Dialog>
  );
}

function Settings({ name, path, override }: { name: string; path: string; override?: Override }) {
  const id = useId();
  const stored = { send: override?.send ?? "default", delete: override?.delete ?? "default" };
  const [settings, change] = useSetting(DIALOG, stored, (wanted) => http.send("PUT", path, wanted));
  return (
    <fieldset className="override">
      <legend dir="auto">{name}</legend>
      {(["send", "delete"] as const).map((action) => (
        <div key={action}>
          <label htmlFor={id + action}>{LABELS[action]}</label>
          <select
            id={id + action}
            value={settings[action]}
            data-setting={settings[action]}
            onChange={({ target }) => change({ ...settings, [action]: target.value })}
          >
            <option value="allow">Allow</option>
            <option value="deny">Deny</option>
            <option value="default">Default</option>
          </select>
        </div>
      ))}
    </fieldset>
  );
}
