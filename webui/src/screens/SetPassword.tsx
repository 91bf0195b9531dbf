import { type ComponentType, type FormEvent, useEffect, useState } from "react";
import { asRefusal, Refusal } from "../api/http";
import type { Account } from "../api/types";
import { useAction } from "../app/actions";
import { http } from "../app/http";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { Field } from "../ui/Fields";
import { Logo, Splash } from "./Splash";

export interface Link {
  account: Account;
  secret: string;
}

export const SetPassword = () => <LinkPage Form={Form} />;

/** The page of a link from the operator. It needs no sign-in, and the link's secret is the URL's fragment. */
export function LinkPage({ Form }: { Form: ComponentType<Link> }) {
  const secret = location.hash.slice(1);
  const [holder, setHolder] = useState<Account | Refusal>();
  useEffect(() => {
    http.send<Account>("POST", "/auth/password-link", { secret }).catch(asRefusal).then(setHolder);
    // Opening a newer link in the same tab changes only the fragment, which loads nothing.
    const reload = () => location.reload();
    addEventListener("hashchange", reload);
    return () => removeEventListener("hashchange", reload);
  }, [secret]);

  if (!holder) return <Splash unreachable={false} />;
  return (
    <main className="sign-in">
      {holder instanceof Refusal ? <Refused refusal={holder} /> : <Form account={holder} secret={secret} />}
    </main>
  );
}

/** It never resolves: the form stays busy while the app loads, or a second click would be told that the link is used. */
export function leaveFor(url: string): Promise<never> {
  location.replace(url);
  return new Promise(() => {});
}

function Form({ account, secret }: Link) {
  const [password, setPassword] = useState("");
  const { owner, busy, run } = useAction();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void run(async () => {
      await http.send("POST", "/auth/reset-password", { secret, password });
      await leaveFor("/");
    });
  };
  return (
    <form onSubmit={submit} noValidate>
      <Logo />
      <h1>Choose a new password</h1>
      <p className="description">You'll be signed in here, and signed out in every other browser.</p>
      {/* A password manager needs this field to know whose password it is saving. */}
      <Field label="Username" autoComplete="username" readOnly value={account.username} />
      <Field
        label="New password"
        type="password"
        autoComplete="new-password"
        autoFocus
        hint="8 characters or more."
        value={password}
        onChange={setPassword}
      />
      <Alert owner={owner} />
      <Button type="submit" tone="accent" aria-busy={busy}>
        Set password
      </Button>
    </form>
  );
}

function Refused({ refusal }: { refusal: Refusal }) {
  return (
    <form>
      <Logo />
      <h1>{refusal.transient ? "This link can't be checked" : "This link doesn't work"}</h1>
      <p className="description" role="alert">
        {refusal.message}
      </p>
      <Button tone="accent" onClick={refusal.transient ? () => location.reload() : () => leaveFor("/")}>
        {refusal.transient ? "Try again" : "Go to Hearth"}
      </Button>
    </form>
  );
}
