import { createRoot } from "react-dom/client";
import { guardClicks } from "../ui/aim";
import { Dashboard } from "./Dashboard";
import { KeyForm } from "./KeyForm";
import { useOperator } from "./operator";
import "./styles/index.css";

function Ops() {
  return useOperator(({ key }) => key) ? <Dashboard /> : <KeyForm />;
}

guardClicks();

const root = document.getElementById("root");
if (root) createRoot(root).render(<Ops />);
