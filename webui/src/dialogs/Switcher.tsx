import { type KeyboardEvent, useState } from "react";
import { useData } from "../app/hooks";
import { isChannel, nameOf, type Place, urlOf } from "../app/place";
import { goTo } from "../app/view";
import { isComposing } from "../messages/text";
import { CHANNELS, CONVERSATIONS, SERVERS } from "../store/queries";
import { Count, PlaceIcon } from "../ui/Avatar";
import { type Closable, Dialog } from "../ui/Dialog";
import { Options, useOptions } from "../ui/Options";

const MOST = 8;

/** Ctrl+K: any place, by a part of its name or its server's. */
export function Switcher({ onClose }: Closable) {
  const [text, setText] = useState("");
  const serverNames = new Map(useData(SERVERS)?.map(({ id, name }) => [id, name]));
  const places = [...(useData(CHANNELS) ?? []), ...(useData(CONVERSATIONS) ?? [])];
  const serverOf = (place: Place) => (isChannel(place) && serverNames.get(place.serverId)) || "";

  const words = text
    .toLowerCase()
    .split(/[\s#@]+/)
    .filter(Boolean);
  const rank = (place: Place) => {
    if (!words[0]) return place.unread ? 0 : 1;
    const name = nameOf(place).toLowerCase();
    return [name === words[0], name.startsWith(words[0]), name.includes(words[0]), true].indexOf(true);
  };
  const list = useOptions(
    places
      .filter((place) => words.every((word) => `${nameOf(place)} ${serverOf(place)}`.toLowerCase().includes(word)))
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, MOST),
  );

  const choose = (place: Place) => {
    onClose();
    goTo(urlOf(place));
  };
  const keyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || list.steer(event) || event.key !== "Enter" || !list.chosen) return;
    event.preventDefault();
    choose(list.chosen);
  };

  return (
    <Dialog title="Go to" wide onClose={onClose}>
      <input
        className="switcher"
        role="combobox"
        aria-label="Place"
        aria-expanded={list.options.length > 0}
        placeholder="A channel, a server or a person"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          list.reset();
        }}
        onKeyDown={keyDown}
        {...list.aria}
      />
      <Options label="Matches" list={list} onChoose={choose}>
        {(place) => (
          <>
            <PlaceIcon place={place} />
            <span className="label">{nameOf(place)}</span> <Count value={place.unread} />{" "}
            <bdi className="hint">{serverOf(place)}</bdi>
          </>
        )}
      </Options>
      {list.options.length === 0 && <p className="hint">No place has that name.</p>}
    </Dialog>
  );
}
