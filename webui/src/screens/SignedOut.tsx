import { useEffect, useRef } from "react";
import { useSignIn } from "../app/signIn";
import { KeptText } from "../messages/KeptText";

/** Tells a person at the sign-in form that their session was ended for them, and shows what they hadn't sent. */
export function SignedOut() {
  const interrupted = useSignIn((signIn) => signIn.interrupted);
  const notice = useRef<HTMLDivElement>(null);
  // The person may still be typing, and the rest of their sentence must not go into the form.
  useEffect(() => notice.current?.focus(), []);
  if (!interrupted) return null;
  const { outbox, drafts } = interrupted;
  const texts = [...outbox.map(({ body }) => body), ...Object.values(drafts).map(({ text }) => text)];
  return (
    <div ref={notice} className="signed-out" tabIndex={-1}>
      <p>You were signed out.{texts.length > 0 && " What you hadn't sent stays here until someone signs in."}</p>
      {texts.length > 0 && <KeptText texts={texts} />}
    </div>
  );
}
