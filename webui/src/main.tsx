import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { isComposing } from "./messages/text";
import { Claim } from "./screens/Claim";
import { SetPassword } from "./screens/SetPassword";
import { guardClicks } from "./ui/aim";
import "./styles/index.css";

guardClicks();

// An Escape that cancels an input method's conversion must reach no dialog, menu, panel or editor.
addEventListener(
  "keydown",
  (event) => event.key === "Escape" && isComposing({ nativeEvent: event }) && event.stopPropagation(),
  { capture: true },
);

const root = document.getElementById("root");
const LINK_PAGES: Record<string, ReactNode> = { "/password": <SetPassword />, "/claim": <Claim /> };
if (root) createRoot(root).render(LINK_PAGES[location.pathname] ?? <App />);
