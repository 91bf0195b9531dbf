import { useState } from "react";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Field } from "../ui/Fields";
import { act, keepToken, showAccount } from "./operator";
import type { CreatedAgent } from "./types";

export function CreateAgent() {
  const [username, setUsername] = useState<string | null>(null);
  const create = async () => {
    const { agent, token } = await act<CreatedAgent>("POST", "/agents", { username });
    keepToken(agent, token);
    showAccount(agent);
  };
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
    </>
  );
}
