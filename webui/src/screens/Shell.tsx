/** The signed-in screen: the navigation, the open feed and one panel, side by side. */
import { useEffect, useLayoutEffect, useState } from "react";
import { deferred, loadDeferred } from "../app/deferring";
import { useWhereabouts } from "../app/feed";
import { focusComposer } from "../app/focus";
import { listen, useMedia, useStore } from "../app/hooks";
import { channelUrl, navigate, redirect, useRoute } from "../app/router";
import { useBack } from "../app/useBack";
import { useTitle } from "../app/useTitle";
import { clearAlert, showDrawer, showPanel, useFeedCovered, useView } from "../app/view";
import { ModerationDialog } from "../dialogs/ModerationDialog";
import { Switcher } from "../dialogs/Switcher";
import { JoinServer } from "../dialogs/servers";
import { Members } from "../panels/Members";
import { Thread } from "../panels/Thread";
import { Rail } from "../sidebar/Rail";
import { Sidebar } from "../sidebar/Sidebar";
import { Toast } from "../ui/Alert";
import { Confirmation } from "../ui/Confirmation";
import { Main } from "./Main";

const AuditLog = deferred("AuditLog");
const FollowedThreads = deferred("FollowedThreads");
const InboxPanel = deferred("InboxPanel");
const Pins = deferred("Pins");
const ReportQueue = deferred("ReportQueue");
const SearchResults = deferred("SearchResults");

// These two widths must match styles/narrow.css.
const NARROW = "(max-width: 720px)";
const NO_ROOM_FOR_PANEL = "(max-width: 1080px)";

export function Shell() {
  const here = useWhereabouts();
  const { server, channel, conversation } = here;
  const threadId = useRoute((route) => (route.channelId === channel?.id ? route.threadId : undefined));
  const inviteCode = useRoute((route) => route.inviteCode);
  const feed = channel ?? conversation;
  const panel = usePanel([server?.id, feed?.id]);
  const narrow = useMedia(NARROW);
  const drawer = useView((view) => view.drawer) && narrow;
  const cramped = useMedia(NO_ROOM_FOR_PANEL);
  const connection = useStore((state) => state.connection);
  const [switching, setSwitching] = useState(false);
  const unread = useTitle(feed, channel && server?.name);

  // The first messages were asked for before the socket was up, so this doesn't hold them back.
  useEffect(() => void (connection === "up" && loadDeferred()), [connection]);

  const closeThread = () => channel && navigate(channelUrl(channel));
  useEffect(() =>
    listen<KeyboardEvent>(window, "keydown", (event) => {
      if (event.defaultPrevented || event.isComposing) return;
      if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        setSwitching(switching ? false : !document.querySelector("[role=dialog]"));
      } else if (event.key === "Escape") {
        clearAlert();
        if (drawer) showDrawer(false);
        else if (panel) showPanel(null);
        else if (threadId) closeThread();
      }
    }),
  );

  useEffect(() => {
    if (!drawer) return;
    // The focus follows the drawer in and out, because the side that had it becomes unreachable.
    document.querySelector<HTMLElement>(".rail button")?.focus();
    return () => {
      if (!document.activeElement?.closest("main, aside"))
        document.querySelector<HTMLElement>(".drawer-handle")?.focus();
    };
  }, [drawer]);

  let side = null;
  if (panel?.kind === "inbox") side = <InboxPanel />;
  else if (panel?.kind === "search")
    side = (
      <SearchResults text={panel.text} byWords={panel.byWords} server={server} covers={cramped} takesFocus={narrow} />
    );
  else if (panel?.kind === "threads") side = <FollowedThreads />;
  else if (panel?.kind === "pins" && feed) side = <Pins feed={feed} covers={cramped} />;
  else if (panel?.kind === "reports" && server) side = <ReportQueue server={server} covers={cramped} />;
  else if (panel?.kind === "audit" && server) side = <AuditLog server={server} />;
  else if (channel && threadId) side = <Thread key={threadId} {...{ channel, threadId }} onClose={closeThread} />;
  else if (channel && server && (panel || !cramped)) side = <Members key={server.id} {...{ server, cramped }} />;

  const covered = drawer || (cramped && side !== null);
  useLayoutEffect(() => useFeedCovered.setState(covered), [covered]);
  useBack(drawer || (cramped && panel !== null));

  return (
    <div className="shell" data-drawer={drawer}>
      <button type="button" className="skip" onClick={() => focusComposer()}>
        Skip to the composer
      </button>
      <div className="navigation">
        <Rail selected={server} open={channel} narrow={narrow} />
        <Sidebar {...here} />
      </div>
      {drawer && (
        <button type="button" className="scrim" aria-label="Hide navigation" onClick={() => showDrawer(false)} />
      )}
      <Main {...here} narrow={narrow} news={unread > 0} covered={covered} />
      {side}
      {connection === "down" && (
        <p className="offline" role="status" aria-live="polite">
          Reconnecting…
        </p>
      )}
      <Toast />
      <Confirmation />
      <ModerationDialog />
      {switching && <Switcher onClose={() => setSwitching(false)} />}
      {inviteCode && <JoinServer code={inviteCode} onClose={() => useRoute.getState().inviteCode && redirect("/")} />}
    </div>
  );
}

/** The open panel. One that belongs to a server or a feed closes when the person is no longer there. */
function usePanel(placeIds: (number | undefined)[]) {
  const panel = useView((view) => view.panel);
  const leftBehind = panel !== null && "of" in panel && !placeIds.includes(panel.of);
  useEffect(() => (leftBehind ? useView.setState({ panel: null }) : undefined), [leftBehind]);
  return leftBehind ? null : panel;
}
