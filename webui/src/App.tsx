import { useEffect } from "react";
import { SessionContext } from "./app/hooks";
import { enterBrowser, startFollowing, useSignIn } from "./app/signIn";
import { Shell } from "./screens/Shell";
import { SignIn } from "./screens/SignIn";
import { CrashScreen, Splash } from "./screens/Splash";

export function App() {
  const session = useSignIn((signIn) => signIn.session);
  useEffect(startFollowing, []);
  if (session === "signedOut") return <SignIn onSignedIn={enterBrowser} />;
  if (typeof session === "string") return <Splash unreachable={session === "unreachable"} />;
  return (
    <CrashScreen key={session.store.getState().me.id}>
      <SessionContext value={session}>
        <Shell />
      </SessionContext>
    </CrashScreen>
  );
}
