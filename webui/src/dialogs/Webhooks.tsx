import { Webhook as WebhookIcon } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Channel, IssuedWebhook, Webhook } from "../api/types";
import { DIALOG, useAction } from "../app/actions";
import { handingFocusTo } from "../app/focus";
import { useEntry, useSession } from "../app/hooks";
import { http } from "../app/http";
import { pathOf } from "../store/queries";
import { Button } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { ProseField } from "../ui/Fields";
import { Waiting } from "../ui/States";
import { Copyable } from "./Copyable";

const keepsFocus = handingFocusTo("[role=dialog]");

export function Webhooks({ channel, onClose }: Closable & { channel: Channel }) {
  const { loader } = useSession();
  const { serverId, id: channelId } = channel;
  const query = { kind: "webhooks", serverId, channelId } as const;
  const entry = useEntry(query);
  const [name, setName] = useState("");
  const [issued, setIssued] = useState<IssuedWebhook>();
  const { busy, run } = useAction(DIALOG);
  // No event tells of a webhook. A refusal may mean that the list is out of date, so it is fetched then too.
  const refetch = () => {
    void loader.load({ kind: "audit", serverId }, "again");
    return loader.load(query);
  };
  const create = async (event: FormEvent) => {
    event.preventDefault();
    await run(async () => {
      setIssued(await http.send<IssuedWebhook>("POST", pathOf(query), { name }));
      setName("");
      await refetch();
    });
  };
  const revoke = ({ id }: Webhook) =>
    run(async () => {
      await http.send("DELETE", `/webhooks/${id}`).finally(refetch);
      if (id === issued?.id) setIssued(undefined);
    });

  return (
    <Dialog
      title="Webhooks"
      description={
        <>
          A webhook is a secret address at which another program posts to <b>#{channel.name}</b>. Only people who show
          agents see its posts.
        </>
      }
      wide
      onClose={onClose}
    >
      {issued ? (
        <Addresses webhook={issued} onDone={() => setIssued(undefined)} />
      ) : (
        <form onSubmit={create}>
          <ProseField
            label="Webhook name"
            hint="Its posts show under this name."
            autoFocus
            value={name}
            onChange={setName}
          >
            <Button type="submit" tone="accent" aria-busy={busy}>
              Create
            </Button>
          </ProseField>
        </form>
      )}
      {!entry?.value && <Waiting entry={entry} rows={1} />}
      <ul className="items">
        {entry?.value?.map((webhook) => (
          <Item key={webhook.id} name={webhook.name} onRevoke={() => revoke(webhook)} />
        ))}
      </ul>
    </Dialog>
  );
}

function Addresses({ webhook: { name, url }, onDone }: { webhook: IssuedWebhook; onDone(): void }) {
  return (
    <div ref={keepsFocus} className="role-form">
      <p className="description">
        Copy an address for <b dir="auto">{name}</b> now: it won't be shown again. Anyone who has one can post here.
      </p>
      <Copyable label="Discord-style address" copyLabel="Copy for Discord" text={url} autoFocus />
      <Copyable label="Slack-style address" copyLabel="Copy for Slack" text={`${url}/slack`} />
      <Copyable label="GitHub address" copyLabel="Copy for GitHub" text={`${url}/github`} />
      <div className="editor-actions">
        <Button onClick={onDone}>Done</Button>
      </div>
    </div>
  );
}

function Item({ name, onRevoke }: { name: string; onRevoke(): void }) {
  const [asking, setAsking] = useState(false);
  return (
    <li ref={keepsFocus}>
      <WebhookIcon aria-hidden />
      <span className="label">
        <bdi className="name">{name}</bdi>{" "}
        {asking && <span className="hint">Its address stops working at once. Its posts stay.</span>}
      </span>
      {/* This stays the same button, so that it keeps the focus and a second Enter revokes nothing. */}
      <Button tone={asking ? "quiet" : "plain"} onClick={() => setAsking(!asking)}>
        {asking ? "Keep" : "Revoke"}
      </Button>
      {asking && (
        <Button tone="danger" onClick={onRevoke}>
          Revoke for good
        </Button>
      )}
    </li>
  );
}
