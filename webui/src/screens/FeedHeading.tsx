import { Bell, BellOff, ChevronRight, Pin, Users } from "lucide-react";
import { useId } from "react";
import type { Channel } from "../api/types";
import { TOAST, useSetting } from "../app/actions";
import { type Feed, isChannel, nameOf } from "../app/feed";
import { http } from "../app/http";
import { showPanel, useView } from "../app/view";
import { BlockButton } from "../dialogs/blocking";
import { Topic } from "../dialogs/channels";
import { DisplayNameOf, FeedIcon } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";

/** The open feed's name and topic, with the buttons beside them. */
export function FeedHeading({ feed }: { feed: Feed }) {
  const pinsOpen = useView((view) => view.panel?.kind === "pins");
  return (
    <>
      <FeedIcon feed={feed} />
      <div className="heading">
        <h1>
          {nameOf(feed)}
          <DisplayNameOf feed={feed} />
        </h1>
        {isChannel(feed) && feed.topic && <TopicLine channel={feed} />}
      </div>
      <IconButton
        icon={Pin}
        label="Pins"
        aria-expanded={pinsOpen}
        onClick={() => showPanel(pinsOpen ? null : { kind: "pins", of: feed.id })}
      />
      {isChannel(feed) ? (
        <>
          <MuteButton channel={feed} />
          <IconButton
            className="when-cramped"
            icon={Users}
            label="Show people"
            onClick={() => showPanel({ kind: "members" })}
          />
        </>
      ) : (
        <BlockButton account={feed.with} />
      )}
    </>
  );
}

/** Shows as much of the topic as fits. Its button, which covers the whole line, opens the rest. */
function TopicLine({ channel }: { channel: Channel }) {
  const id = useId();
  const { open, show, onClose } = useDialog<"topic">();
  return (
    <>
      <p className="topic">
        <bdi id={id} className="label">
          {channel.topic}
        </bdi>
        <button type="button" aria-label="Topic" aria-describedby={id} onClick={() => show("topic")}>
          <ChevronRight aria-hidden />
        </button>
      </p>
      {open && <Topic channel={channel} onClose={onClose} />}
    </>
  );
}

function MuteButton({ channel }: { channel: Channel }) {
  const [muted, setMuted] = useSetting(TOAST, channel.muted, (wanted) =>
    http.send(wanted ? "PUT" : "DELETE", `/channels/${channel.id}/mute`),
  );
  return (
    <IconButton
      icon={muted ? BellOff : Bell}
      label="Mute"
      title={muted ? "Unmute" : "Mute"}
      aria-pressed={muted}
      onClick={() => setMuted(!muted)}
    />
  );
}
