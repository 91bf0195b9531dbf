import { useEffect, useState } from "react";
import type { Server } from "../api/types";
import { DIALOG, useAction } from "../app/actions";
import { useEntry, useSession } from "../app/hooks";
import { fetchAbout, http } from "../app/http";
import { Button } from "../ui/Button";
import { type Closable, Dialog } from "../ui/Dialog";
import { Waiting } from "../ui/States";
import { Copyable } from "./Copyable";

export function InviteDialog({ server, owns, onClose }: Closable & { server: Server; owns: boolean }) {
  const { loader } = useSession();
  const query = { kind: "invite", serverId: server.id } as const;
  const entry = useEntry(query);
  const code = entry?.value?.code;
  const [publicUrl, setPublicUrl] = useState<string | null>(null);
  const { busy, run } = useAction(DIALOG);
  useEffect(() => void fetchAbout().then((about) => setPublicUrl(about.publicUrl), console.warn), []);
  const replace = async () => {
    await http.send("POST", `/servers/${server.id}/invite`);
    // No event tells of the new code while the socket is down.
    await loader.load(query);
  };

  return (
    <Dialog
      title="Invite people"
      description={
        <>
          Anyone with this code or link can come into <b dir="auto">{server.name}</b>.
        </>
      }
      onClose={onClose}
    >
      {code ? (
        <>
          <Copyable label="Invite code" copyLabel="Copy code" text={code} />
          <Copyable
            label="Link"
            copyLabel="Copy link"
            text={new URL(`/invite/${code}`, publicUrl ?? location.origin).href}
          />
        </>
      ) : (
        <Waiting entry={entry} rows={2} />
      )}
      {owns && code && (
        <div className="aside-action">
          <p className="hint">In the wrong hands? The old code and link stop working at once.</p>
          <Button aria-busy={busy} onClick={() => run(replace)}>
            Replace code
          </Button>
        </div>
      )}
    </Dialog>
  );
}
