import { type FormEvent, useEffect, useState } from "react";
import type { Account, Server } from "../api/types";
import { useAction } from "../app/actions";
import { http, requestAs } from "../app/http";
import { serverUrl } from "../app/router";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { Field } from "../ui/Fields";
import { type Link, LinkPage, leaveFor } from "./SetPassword";
import { Logo, Splash } from "./Splash";

/** The page of a claim link. Its holder takes the imported account as it is, or attaches it to their own. */
export const Claim = () => <LinkPage Form={Choice} />;

type Way = "claim" | "attach" | "signIn";
type Step = Link & { choose(way: Way): void };

function Choice(link: Link) {
  const [me, setMe] = useState<Account | null>();
  const [way, choose] = useState<Way>();
  useEffect(() => {
    http.get<Account>("/me").then(
      ({ value }) => setMe(value),
      () => setMe(null),
    );
  }, []);
  const signedIn = (account: Account) => {
    setMe(account);
    choose("attach");
  };

  if (me === undefined) return <Splash unreachable={false} />;
  if (way === "signIn") return <SignInFirst {...link} choose={choose} onSignedIn={signedIn} />;
  if (me && way !== "claim") return <Attach {...link} choose={choose} me={me} />;
  return <Take {...link} choose={choose} otherWay={me ? "attach" : "signIn"} />;
}

function useSubmit(action: () => Promise<unknown>) {
  const { owner, busy, run } = useAction();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void run(action);
  };
  return { owner, busy, submit };
}

const Name = ({ account }: { account: Account }) => (
  <strong>
    <bdi>{account.displayName ?? account.username}</bdi>
  </strong>
);

function Take({ account, secret, choose, otherWay }: Step & { otherWay: Way }) {
  const [password, setPassword] = useState("");
  const { owner, busy, submit } = useSubmit(async () => {
    requestAs(null);
    await http.send("POST", "/auth/reset-password", { secret, password });
    await leaveFor("/");
  });
  return (
    <form onSubmit={submit} noValidate>
      <Logo />
      <h1>Claim your account</h1>
      <p className="description">
        Your community has moved here, with all that you wrote as <Name account={account} />.
      </p>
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
        Claim account
      </Button>
      <p className="hint">Already have an account on this Hearth?</p>
      <Button onClick={() => choose(otherWay)}>Use the account I have</Button>
    </form>
  );
}

function SignInFirst({ account, choose, onSignedIn }: Step & { onSignedIn(me: Account): void }) {
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const { owner, busy, submit } = useSubmit(async () => {
    requestAs(null);
    onSignedIn(await http.send<Account>("POST", "/auth/signin", { username, password }));
  });
  return (
    <form onSubmit={submit} noValidate>
      <Logo />
      <h1>Sign in first</h1>
      <p className="description">
        Then you can make what you wrote as <Name account={account} /> part of your account.
      </p>
      <Field label="Username" autoComplete="username" autoFocus value={username} onChange={setUsername} />
      <Field label="Password" type="password" autoComplete="current-password" value={password} onChange={setPassword} />
      <Alert owner={owner} />
      <Button type="submit" tone="accent" aria-busy={busy}>
        Sign in
      </Button>
      <Button onClick={() => choose("claim")}>Back</Button>
    </form>
  );
}

function Attach({ account, secret, choose, me }: Step & { me: Account }) {
  const { owner, busy, submit } = useSubmit(async () => {
    // Another tab may have signed in as someone else since this page said whose the history would be.
    requestAs(me);
    const [server] = await http.send<Server[]>("POST", "/me/attach", { secret });
    await leaveFor(server ? serverUrl(server.id) : "/");
  });
  return (
    <form onSubmit={submit} noValidate>
      <Logo />
      <h1>Is this your history?</h1>
      <p className="description">
        The messages, reactions and private channels of <Name account={account} /> will belong to your account,{" "}
        <strong>{me.username}</strong>. This can't be undone.
      </p>
      <Alert owner={owner} />
      <Button type="submit" tone="accent" aria-busy={busy}>
        Attach to my account
      </Button>
      <p className="hint">Or, if you'd rather not:</p>
      <Button onClick={() => choose("claim")}>Claim it as a separate account</Button>
      <Button onClick={() => choose("signIn")}>Sign in to another account</Button>
    </form>
  );
}
