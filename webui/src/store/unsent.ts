/** Reduces the drafts and the outbox. Typed text is in exactly one of the two until the server has it. */
import type { Draft, State, UnsentAction } from "./state";

export function reduceUnsent(state: State, action: UnsentAction): State {
  if (action.type === "typed") return withDraft(state, action.list, { text: action.text });
  const nonce = action.type === "sending" ? action.outgoing.nonce : action.nonce;
  const outgoing = state.outbox.find((candidate) => candidate.nonce === nonce);
  const outbox = state.outbox.filter((candidate) => candidate !== outgoing);
  const amended = (fields: object) => ({
    ...state,
    outbox: state.outbox.map((candidate) => (candidate === outgoing ? { ...candidate, ...fields } : candidate)),
  });
  switch (action.type) {
    case "sending":
      return { ...state, outbox: [...outbox, action.outgoing] };
    case "sent":
      return amended({ messageId: action.messageId });
    case "sendFailed":
      if (!outgoing) return state;
      // The text returns to its composer, unless the next message is being typed there.
      if (state.drafts[outgoing.list]) return amended({ failed: true });
      return withDraft({ ...state, outbox }, outgoing.list, { text: outgoing.body, nonce });
    case "settled": {
      // A send that seemed to fail may turn out to have arrived.
      const returnedTo = Object.keys(state.drafts).find((list) => state.drafts[list]?.nonce === nonce);
      return returnedTo ? withDraft(state, returnedTo, { text: "" }) : { ...state, outbox };
    }
  }
}

function withDraft(state: State, list: string, draft: Draft): State {
  const { [list]: _, ...others } = state.drafts;
  return { ...state, drafts: draft.text ? { ...others, [list]: draft } : others };
}
