/** Drafts, and messages on their way. Typed text is in exactly one of the two until the server has it. */
import type { Draft, OutboxAction, State } from "./state";

export function reduceOutbox(state: State, action: OutboxAction): State {
  if (action.type === "typed") return withDraft(state, action.feed, { text: action.text });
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
      if (state.drafts[outgoing.feed]) return amended({ failed: true });
      return withDraft({ ...state, outbox }, outgoing.feed, { text: outgoing.body, nonce });
    case "settled": {
      // A send that seemed to fail may turn out to have arrived.
      const returnedTo = Object.keys(state.drafts).find((feed) => state.drafts[feed]?.nonce === nonce);
      return returnedTo ? withDraft(state, returnedTo, { text: "" }) : { ...state, outbox };
    }
  }
}

function withDraft(state: State, feed: string, draft: Draft): State {
  const { [feed]: _, ...others } = state.drafts;
  return { ...state, drafts: draft.text ? { ...others, [feed]: draft } : others };
}
