/** New tokens and password links. Hearth can't show one again, so each stays on the page until it has been copied. */
import { Copy, Eye, EyeOff } from "lucide-react";
import { useEffect, useState } from "react";
import { DIALOG, TOAST } from "../app/actions";
import { Button, IconButton } from "../ui/Button";
import { Field } from "../ui/Fields";
import { useCopy } from "../ui/useCopy";
import { forgetSecrets, markTaken, type Secret, useOperator } from "./operator";

const NO_CLIPBOARD = "This browser won't copy for you, so press Show and copy it by hand.";

/** The secret is masked, so that the dashboard is safe on a shared screen. */
function SecretField({ secret, inDialog }: { secret: Secret; inDialog: boolean }) {
  const { label, value, hint, taken } = secret;
  const { icon, copy } = useCopy(Copy, inDialog ? DIALOG : TOAST, NO_CLIPBOARD);
  const [shown, setShown] = useState(false);
  const noun = label.toLowerCase();
  return (
    <div className="secret">
      <Field
        label={label}
        hint={hint}
        type={shown ? "text" : "password"}
        readOnly
        value={value}
        onFocus={({ target }) => target.select()}
        onCopy={() => shown && markTaken(secret)}
      >
        <IconButton
          icon={icon}
          label={`Copy ${noun}`}
          autoFocus={inDialog}
          onClick={async () => (await copy(value)) && markTaken(secret)}
        />
        <IconButton icon={shown ? EyeOff : Eye} label={shown ? "Hide" : "Show"} onClick={() => setShown(!shown)} />
        <Button disabled={!taken && !shown} onClick={() => forgetSecrets((each) => each === secret)}>
          Done
        </Button>
      </Field>
    </div>
  );
}

export function AccountSecrets({ accountId }: { accountId: number }) {
  return useOperator(({ secrets }) => secrets)
    .filter((secret) => secret.accountId === accountId)
    .map((secret) => <SecretField key={secret.value} secret={secret} inDialog />);
}

/** Shows the secrets whose dialog was closed before they were copied, and asks before the tab is closed on one. */
export function SecretTray() {
  const secrets = useOperator(({ secrets }) => secrets);
  const open = useOperator(({ account }) => account);
  const waiting = secrets.some(({ taken }) => !taken);
  useEffect(() => {
    if (!waiting) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [waiting]);

  if (open || !secrets.length) return null;
  return (
    <aside className="tray" aria-label="Not copied yet">
      {secrets.map((secret) => (
        <SecretField key={secret.value} secret={secret} inDialog={false} />
      ))}
    </aside>
  );
}
