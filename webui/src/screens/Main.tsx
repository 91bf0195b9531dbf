import { Flame, Menu, Users } from "lucide-react";
import { useEffect } from "react";
import { useEntry } from "../app/hooks";
import { feedOf, isChannel, nameOf, type Place, titleOf, type Whereabouts } from "../app/place";
import { useRoute } from "../app/router";
import { showDrawer, showPanel } from "../app/view";
import { Composer } from "../messages/Composer";
import { Log } from "../messages/Log";
import { useFeed } from "../messages/useFeed";
import { useReading } from "../messages/useReading";
import { CHANNELS } from "../store/queries";
import { PlaceIcon } from "../ui/Avatar";
import { Button, IconButton } from "../ui/Button";
import { Empty, Waiting } from "../ui/States";

interface Props extends Whereabouts {
  narrow: boolean;
  /** The lists or a panel lie over it. */
  covered: boolean;
  /** Something is unread elsewhere, which a narrow screen can't otherwise show. */
  news: boolean;
}

export function Main({ channel, conversation, nowhere, narrow, covered, news }: Props) {
  const place = channel ?? conversation;
  const channels = useEntry(CHANNELS);
  return (
    <main className="main" inert={covered}>
      <header className="bar">
        {narrow && (
          <IconButton
            className="drawer-handle"
            data-news={news}
            icon={Menu}
            label="Open navigation"
            onClick={() => showDrawer(true)}
          />
        )}
        {place && <PlaceIcon place={place} />}
        <h1>{place ? nameOf(place) : "Home"}</h1>
        {channel && (
          <IconButton
            className="when-cramped"
            icon={Users}
            label="Show people"
            onClick={() => showPanel({ kind: "members" })}
          />
        )}
      </header>
      {place && <Talk key={place.id} place={place} />}
      {!place && !nowhere && <Waiting entry={channels} rows={6} />}
      {nowhere && (
        <Empty
          icon={Flame}
          title="It's quiet in here"
          action={
            narrow && (
              <Button tone="accent" onClick={() => showDrawer(true)}>
                Get started
              </Button>
            )
          }
        >
          Create a server or join one with an invite code.
        </Empty>
      )}
    </main>
  );
}

function Talk({ place }: { place: Place }) {
  const channel = isChannel(place) ? place : undefined;
  const route = useRoute();
  // A link to a reply shows its parent here. Opening a thread by hand moves nothing.
  const sought = route.messageId && (route.threadId ?? route.messageId);
  const view = useFeed(feedOf(place), sought);
  const unread = useReading(place, view);
  const { toPresent } = view;
  const atMessage = route.messageId && !route.threadId;
  useEffect(() => {
    if (!atMessage) return;
    // Choosing the place again, or going back to it, leaves the message. Opening its thread doesn't.
    return useRoute.subscribe(
      (next) =>
        (next.channelId ?? next.conversationId) === place.id && !next.messageId && !next.threadId && toPresent(),
    );
  }, [atMessage, place.id, toPresent]);
  return (
    <>
      <Log label="Messages" view={view} channel={channel} unread={unread}>
        <div className="beginning">
          <span className="emblem">
            <PlaceIcon place={place} />
          </span>
          <strong>{channel ? `Welcome to ${titleOf(place)}` : titleOf(place)}</strong>
          <p>
            {channel && !channel.private && "This is where the channel begins."}
            {channel?.private && "This is where the channel begins. Only the people let in can see it."}
            {!channel && "This is where your conversation begins. Only the two of you can see it."}
          </p>
        </div>
      </Log>
      <Composer label="Message" placeholder={`Write to ${titleOf(place)}`} view={view} channel={channel} />
    </>
  );
}
