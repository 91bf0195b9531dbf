import { useState } from "react";
import { DIALOG, useAction } from "../app/actions";
import { limits } from "./format";
import { useLive } from "./live";
import { forgetSecrets, remove } from "./operator";
import { Age, Note } from "./parts";
import { useSteady } from "./steady";
import type { Token } from "./types";

const EVERY_MS = 1000;

/** Revoking can't be undone, so it asks first. Cancel takes the place of the button that was just pressed. */
function Revoke({ agentId, token }: { agentId: number; token: Token }) {
  const [asking, setAsking] = useState(false);
  const { run } = useAction(DIALOG);
  const revoke = async () => {
    await remove(`/agents/${agentId}/tokens/${token.id}`);
    forgetSecrets(({ tokenId }) => tokenId === token.id);
  };
  return (
    <>
      {asking && (
        <button type="button" className="row-action confirm" onClick={() => run(revoke)}>
          Revoke for good
        </button>
      )}
      <button type="button" className="row-action" aria-expanded={asking} onClick={() => setAsking(!asking)}>
        {asking ? "Cancel" : "Revoke"}
      </button>
    </>
  );
}

export function Tokens({ agentId }: { agentId: number }) {
  const { value: tokens, stale } = useLive<Token[]>(`/agents/${agentId}/tokens`, EVERY_MS);
  const { ref, slots } = useSteady(tokens ?? [], ({ id }) => id);
  return (
    <section className="actor" data-stale={stale}>
      <h3>Tokens</h3>
      <ul ref={ref} className="lines tokens" aria-label="Tokens">
        {slots.map(({ key, item: token, gone }) => (
          <li key={key} aria-hidden={gone}>
            {gone ? (
              <span className="hint">Revoked</span>
            ) : (
              <>
                <div>
                  <b className="name" title={token.name}>
                    {token.name}
                  </b>
                  <span className="hint">
                    {limits(token)}, made <Age of={token.createdAt} /> ago
                  </span>
                </div>
                <Revoke agentId={agentId} token={token} />
              </>
            )}
          </li>
        ))}
      </ul>
      {tokens?.length === 0 && <Note>It has no token, so it can't connect.</Note>}
    </section>
  );
}
