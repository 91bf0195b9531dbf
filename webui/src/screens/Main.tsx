import { Flame, Menu } from "lucide-react";
import { useEffect } from "react";
import { AgentsQuestion } from "../agents/Showing";
import { DELETED_USERNAME } from "../api/types";
import { type Feed, isChannel, listOf, nameOf, titleOf, type Whereabouts } from "../app/feed";
import { useEntry } from "../app/hooks";
import { useRoute } from "../app/router";
import { showDrawer } from "../app/view";
import { Composer } from "../messages/Composer";
import { ListPane } from "../messages/ListPane";
import { useList } from "../messages/useList";
import { useFeedReading } from "../messages/useReading";
import { CHANNELS } from "../store/queries";
import { FeedIcon } from "../ui/Avatar";
import { Button, IconButton } from "../ui/Button";
import { Empty, Waiting } from "../ui/States";
import { FeedHeading } from "./FeedHeading";
import { Notices } from "./Notices";

interface Props extends Whereabouts {
  narrow: boolean;
  /** The drawer or a panel lies over the feed. */
  covered: boolean;
  /** Something is unread elsewhere, which a narrow screen can't otherwise show. */
  news: boolean;
}

export function Main({ server, channel, conversation, nowhere, narrow, covered, news }: Props) {
  const feed = channel ?? conversation;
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
        {feed ? <FeedHeading key={feed.id} feed={feed} /> : <h1>Home</h1>}
      </header>
      <Notices />
      {server && channel && <AgentsQuestion key={server.id} server={server} />}
      {feed && <Talk key={feed.id} feed={feed} />}
      {!feed && !nowhere && <Waiting entry={channels} rows={6} />}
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

function Talk({ feed }: { feed: Feed }) {
  const channel = isChannel(feed) ? feed : undefined;
  const route = useRoute();
  // A link to a reply scrolls the feed to the reply's parent. Merely opening a thread doesn't scroll the feed.
  const sought = route.messageId && (route.threadId ?? route.messageId);
  const view = useList(listOf(feed), sought);
  const unread = useFeedReading(feed, view);
  const { toPresent } = view;
  const atMessage = route.messageId && !route.threadId;
  useEffect(() => {
    if (!atMessage) return;
    // After following a link to a message, navigating to the feed itself jumps to the present. Opening a thread
    // doesn't.
    return useRoute.subscribe(
      (next) => (next.channelId ?? next.conversationId) === feed.id && !next.messageId && !next.threadId && toPresent(),
    );
  }, [atMessage, feed.id, toPresent]);
  return (
    <>
      <ListPane label="Messages" view={view} channel={channel} unread={unread}>
        <div className="beginning">
          <span className="emblem">
            <FeedIcon feed={feed} />
          </span>
          <strong>{channel ? `Welcome to ${titleOf(feed)}` : titleOf(feed)}</strong>
          <p>
            {channel && !channel.private && "This is where the channel begins."}
            {channel?.private && "This is where the channel begins. Only the people let in can see it."}
            {!channel && "This is where your conversation begins. Only the two of you can see it."}
          </p>
        </div>
      </ListPane>
      <Composer
        label="Message"
        placeholder={`Write to ${titleOf(feed)}`}
        view={view}
        channel={channel}
        closed={nameOf(feed) === DELETED_USERNAME ? "This account was deleted, so it can't be messaged." : undefined}
      />
    </>
  );
}
