import { Search } from "lucide-react";
import { type FormEvent, useState } from "react";
import { clearAlert, showAlert, showPanel, useView } from "../app/view";
import { lengthOf, trimmed } from "../messages/text";
import { Alert } from "../ui/Alert";

const OWNER = "search";

export function SearchBox() {
  const [typed, setTyped] = useState("");
  const search = (event: FormEvent) => {
    event.preventDefault();
    const text = trimmed(typed);
    clearAlert();
    const { panel } = useView.getState();
    // A search is literal, unless it refines one whose Words switch is on in plain sight.
    if (text && panel?.kind === "search" && panel.byWords) return showPanel({ ...panel, text });
    if (lengthOf(text) >= 2 && lengthOf(text) <= 100) return showPanel({ kind: "search", text });
    if (panel?.kind === "search") useView.setState({ panel: null });
    showAlert(OWNER, "Search for 2 to 100 characters.");
  };
  return (
    <form className="search" onSubmit={search}>
      <div className="search-box">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Search aria-hidden />
      </div>
      <Alert owner={OWNER} />
    </form>
  );
}
