import { type SyntheticEvent, useEffect, useState } from "react";
import type { About, Server } from "../api/types";
import { attempt, DIALOG, useAction } from "../app/actions";
import { fetchAbout, http } from "../app/http";
import { redirect, serverUrl, useRoute } from "../app/router";
import { DEAD_INVITATION, useInvitation } from "../dialogs/useInvitation";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { Field } from "../ui/Fields";
import { SignedOut } from "./SignedOut";
import { Logo } from "./Splash";

const ADVICE: Record<About["signup"], string> = {
  open: "First time here? Fill in the two fields above, then:",
  invite: "First time here? You need an invitation to sign up.",
  closed: "This Hearth isn't taking sign-ups at the moment.",
};

export function SignIn({ onSignedIn }: { onSignedIn(): Promise<void> }) {
  const linkCode = useRoute((route) => route.inviteCode);
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const [typedCode, setTypedCode] = useState("");
  const [signup, setSignup] = useState<About["signup"]>("open");
  const { serverName, dead } = useInvitation(linkCode);
  const invited = linkCode && !dead;
  // Enter presses the highlighted button.
  const usualWay = invited && signup !== "closed" ? "signup" : "signin";
  const { owner, busy, run } = useAction();
  useEffect(() => {
    // If this request fails, the form still works, and submitting it shows what is wrong.
    fetchAbout().then((about) => setSignup(about.signup), console.warn);
  }, []);

  const enter = (way: "signin" | "signup") => (event: SyntheticEvent) => {
    event.preventDefault();
    const code = typedCode.trim() || linkCode;
    void run(async () => {
      // The code is sent only if sign-up needs one, so that an outdated invite link doesn't prevent an open sign-up.
      const needsCode = way === "signup" && code && (await fetchAbout()).signup === "invite";
      await http.send("POST", `/auth/${way}`, { username, password, ...(needsCode && { inviteCode: code }) });
      // If joining is refused, the invite's URL stays, and opens the Join server dialog with the reason.
      if (linkCode) await attempt(DIALOG, () => join(code ?? linkCode));
      await onSignedIn();
    });
  };

  const buttonFor = (way: "signin" | "signup") =>
    way === usualWay ? ({ type: "submit", tone: "accent", "aria-busy": busy } as const) : { onClick: enter(way) };

  return (
    <main className="sign-in">
      <form onSubmit={enter(usualWay)} noValidate>
        <Logo />
        <h1>
          {invited ? "You've been invited" : "Welcome to Hearth"}
          {invited && serverName && (
            <>
              {" "}
              to <bdi>{serverName}</bdi>
            </>
          )}
        </h1>
        <p className="description">
          {!linkCode && "Pull up a chair. Everyone's in here."}
          {invited && "Your place is waiting on the other side of this form."}
          {linkCode && dead && DEAD_INVITATION}
        </p>
        <SignedOut />
        <Field label="Username" autoComplete="username" autoFocus value={username} onChange={setUsername} />
        <Field
          label="Password"
          type="password"
          autoComplete="current-password"
          value={password}
          onChange={setPassword}
        />
        <Alert owner={owner} />
        <Button {...buttonFor("signin")}>Sign in</Button>
        <p className="hint">{ADVICE[invited && signup === "invite" ? "open" : signup]}</p>
        {signup === "invite" && !invited && <Field label="Invite code" value={typedCode} onChange={setTypedCode} />}
        <Button {...buttonFor("signup")}>Create account</Button>
      </form>
    </main>
  );
}

async function join(code: string): Promise<void> {
  redirect(serverUrl((await http.send<Server>("POST", "/servers/join", { code })).id));
}
