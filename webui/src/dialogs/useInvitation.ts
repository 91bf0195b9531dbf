import { useEffect, useState } from "react";
import { asRefusal } from "../api/http";
import type { components } from "../api/schema";
import { http } from "../app/http";

export const DEAD_INVITATION = "This invitation doesn't work. Ask whoever sent it for a new one.";

/** Looks up an invite link's code. Neither field is set until the answer comes, or if Hearth can't be reached. */
export function useInvitation(code: string | undefined): { serverName?: string; dead?: boolean } {
  const [invitation, setInvitation] = useState({});
  useEffect(() => {
    if (!code) return;
    http.get<components["schemas"]["Invitation"]>(`/invites/${code}`).then(
      ({ value }) => setInvitation(value),
      (error) => setInvitation({ dead: !asRefusal(error).transient }),
    );
  }, [code]);
  return invitation;
}
