import { type FormEvent, useState } from "react";
import { useAction } from "../app/actions";
import { Logo } from "../screens/Splash";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { Field } from "../ui/Fields";
import { KEY_FORM, signIn } from "./operator";

export function KeyForm() {
  const [key, setKey] = useState("");
  const { owner, busy, run } = useAction(KEY_FORM);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void run(() => signIn(key.trim()));
  };
  return (
    <main className="sign-in">
      <form onSubmit={submit} noValidate>
        <Logo />
        <h1>Hearth operations</h1>
        <p className="description">Who is connected, and how it is all running.</p>
        <Field
          label="Operator key"
          hint="The value of HEARTH_OPERATOR_KEY."
          type="password"
          autoComplete="current-password"
          autoFocus
          value={key}
          onChange={setKey}
        />
        <Alert owner={owner} />
        <Button type="submit" tone="accent" aria-busy={busy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
