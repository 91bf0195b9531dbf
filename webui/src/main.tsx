import { createRoot } from "react-dom/client";
import { App } from "./App";
import { SetPassword } from "./screens/SetPassword";
import { guardClicks } from "./ui/aim";
import "./styles/index.css";

guardClicks();

const root = document.getElementById("root");
if (root) createRoot(root).render(location.pathname === "/password" ? <SetPassword /> : <App />);
