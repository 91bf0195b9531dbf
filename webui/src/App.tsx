import { useCallback, useEffect, useState } from "react";
import { asRefusal } from "./api/http";
import { SessionContext } from "./app/hooks";
import { resumeSession } from "./app/signIn";
import { Shell } from "./screens/Shell";
import { SignIn } from "./screens/SignIn";
import { CrashScreen, Splash } from "./screens/Splash";
import type { Session } from "./store/session";

const RETRY_MS = 3000;

export function App() {
  const [session, setSession] = useState<Session | "starting" | "unreachable" | "signedOut">("starting");

  const start = useCallback(async () => {
    try {
      setSession(await resumeSession(() => setSession("signedOut")));
    } catch (error) {
      const signedOut = asRefusal(error).status === 401;
      setSession(signedOut ? "signedOut" : "unreachable");
      if (!signedOut) setTimeout(start, RETRY_MS);
    }
  }, []);
  useEffect(() => void start(), [start]);

  if (session === "signedOut") return <SignIn onSignedIn={start} />;
  if (typeof session === "string") return <Splash unreachable={session === "unreachable"} />;
  return (
    <CrashScreen>
      <SessionContext value={session}>
        <Shell />
      </SessionContext>
    </CrashScreen>
  );
}
