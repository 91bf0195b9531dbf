import { type KeyboardEvent, useState } from "react";
import { type Feed, isChannel, isMuted, nameOf, urlOf } from "../app/feed";
import { useData } from "../app/hooks";
import { goTo } from "../app/view";
import { isComposing } from "../messages/text";
import { loose } from "../store/matching";
import { CHANNELS, CONVERSATIONS, SERVERS } from "../store/queries";
import { Count, DisplayNameOf, FeedIcon } from "../ui/Avatar";
import { type Closable, Dialog } from "../ui/Dialog";
import { Options, useOptions } from "../ui/Options";

const MAX_MATCHES = 8;

/** The Ctrl+K dialog, which finds a feed by part of its name or of its server's name. */
export function Switcher({ onClose }: Closable) {
  const [text, setText] = useState("");
  const serverNames = new Map(useData(SERVERS)?.map(({ id, name }) => [id, name]));
  const feeds = [...(useData(CHANNELS) ?? []), ...(useData(CONVERSATIONS) ?? [])];
  const serverOf = (feed: Feed) => (isChannel(feed) && serverNames.get(feed.serverId)) || "";

  const words = loose(text)
    .split(/[\s#@＠]+/)
    .filter(Boolean);
  const namesOf = (feed: Feed) =>
    loose(`${nameOf(feed)} ${serverOf(feed)} ${(!isChannel(feed) && feed.with.displayName) || ""}`);
  const rank = (feed: Feed) => {
    if (!words[0]) return feed.unread && !isMuted(feed) ? 0 : 1;
    const name = nameOf(feed).toLowerCase();
    return [name === words[0], name.startsWith(words[0]), name.includes(words[0]), true].indexOf(true);
  };
  const choices = useOptions(
    feeds
      .filter((feed) => words.every((word) => namesOf(feed).includes(word)))
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, MAX_MATCHES),
  );

  const choose = (feed: Feed) => {
    onClose();
    goTo(urlOf(feed));
  };
  const keyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || choices.steer(event) || event.key !== "Enter" || !choices.chosen) return;
    event.preventDefault();
    choose(choices.chosen);
  };

  return (
    <Dialog title="Go to" wide onClose={onClose}>
      <input
        className="switcher"
        role="combobox"
        aria-label="Place"
        aria-expanded={choices.options.length > 0}
        placeholder="A channel, a server or a person"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          choices.reset();
        }}
        onKeyDown={keyDown}
        {...choices.aria}
      />
      <Options label="Matches" choices={choices} onChoose={choose}>
        {(feed) => (
          <>
            <FeedIcon feed={feed} />
            <span className="label">
              {nameOf(feed)}
              <DisplayNameOf feed={feed} />
            </span>{" "}
            <Count value={feed.unread} /> <bdi className="hint">{serverOf(feed)}</bdi>
          </>
        )}
      </Options>
      {choices.options.length === 0 && <p className="hint">No place has that name.</p>}
    </Dialog>
  );
}
