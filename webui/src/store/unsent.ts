/** Reduces the drafts and the outbox. Typed text is in one of the two until the server has it. */
import type { Draft, State, UnsentAction } from "./state";

export function reduceUnsent(state: State, action: UnsentAction): State {
  const without = (nonce: string) => state.outbox.filter((outgoing) => outgoing.nonce !== nonce);
  switch (action.type) {
    case "drafted":
      return withDraft(state, action.key, action.draft);
    case "queued":
      return { ...state, outbox: [...without(action.outgoing.nonce), action.outgoing].sort((a, b) => a.at - b.at) };
    case "unqueued":
      return { ...state, outbox: without(action.nonce) };
    case "settled": {
      // A message that was refused here may have been sent by another tab since.
      const returnedTo = Object.keys(state.drafts).find((key) => state.drafts[key]?.nonce === action.nonce);
      return { ...(returnedTo ? withDraft(state, returnedTo) : state), outbox: without(action.nonce) };
    }
  }
}

function withDraft(state: State, key: string, draft?: Draft): State {
  const { [key]: _, ...others } = state.drafts;
  return { ...state, drafts: draft ? { ...others, [key]: draft } : others };
}
