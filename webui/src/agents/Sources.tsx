import { asRefusal, Refusal } from "../api/http";
import type { Message, Source } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { useSession } from "../app/hooks";
import { messageUrl } from "../app/router";
import { goTo } from "../app/view";
import { OUTWARD_LINK } from "../messages/MarkedText";
import { MISSING_MESSAGE } from "../messages/useList";
import { pathOf } from "../store/queries";

/** Where an agent says that its answer came from. */
export function Sources({ sources }: { sources: Source[] }) {
  return (
    <div className="sources">
      {sources.map((source, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: sources have no ids, and may repeat
        <Chip key={index} {...source} />
      ))}
    </div>
  );
}

function Chip({ kind, title, url, messageId }: Source) {
  const { transport } = useSession();
  const text = (
    <>
      <bdi className="kind">{kind}</bdi> <bdi className="name">{title}</bdi>
    </>
  );
  if (messageId) {
    const open = () =>
      transport.get<Message>(pathOf({ kind: "message", messageId })).then(
        ({ value }) => goTo(messageUrl(value)),
        (error) => Promise.reject(asRefusal(error).status === 404 ? new Refusal(MISSING_MESSAGE) : error),
      );
    return (
      <button type="button" title={title} onClick={() => attempt(TOAST, open)}>
        {text}
      </button>
    );
  }
  if (!url || !URL.canParse(url)) return <span title={title}>{text}</span>;
  // The title is the agent's word for it, so the host always shows in full.
  return (
    <a href={url} title={`${title}\n${url}`} {...OUTWARD_LINK}>
      {text} <span className="host">{new URL(url).host}</span>
    </a>
  );
}
