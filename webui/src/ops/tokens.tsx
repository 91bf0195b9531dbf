import { Copy } from "lucide-react";
import { useState } from "react";
import { DIALOG } from "../app/actions";
import { Button, IconButton } from "../ui/Button";
import { Dialog, FormDialog } from "../ui/Dialog";
import { Field } from "../ui/Fields";
import { useCopy } from "../ui/useCopy";
import { act } from "./operator";
import type { CreatedAgent } from "./types";

/** Shows a new token masked, so that the dashboard is safe on a shared screen. */
export function NewToken({ token }: { token: string }) {
  const { icon, copy } = useCopy(Copy, DIALOG);
  return (
    <Field label="Token" hint="Copy it now: Hearth keeps only its hash." type="password" readOnly value={token}>
      <IconButton icon={icon} label="Copy token" autoFocus onClick={() => copy(token)} />
    </Field>
  );
}

export function CreateAgent() {
  const [username, setUsername] = useState<string | null>(null);
  const [created, setCreated] = useState<CreatedAgent | null>(null);
  const create = async () => setCreated(await act<CreatedAgent>("POST", "/agents", { username }));
  return (
    <>
      <Button tone="accent" onClick={() => setUsername("")}>
        Create agent
      </Button>
      {username !== null && (
        <FormDialog title="Create agent" confirm="Create" action={create} onClose={() => setUsername(null)}>
          <Field
            label="Username"
            hint="3 to 32 letters, digits or underscores."
            value={username}
            onChange={setUsername}
          />
        </FormDialog>
      )}
      {username === null && created && (
        <Dialog title={`${created.agent.username} is ready`} onClose={() => setCreated(null)}>
          <NewToken token={created.token} />
        </Dialog>
      )}
    </>
  );
}
