// The host of a server's page. It runs in a window of its own, and can run no command.
import { createRoot } from "react-dom/client";
import "../styles/tokens.css";
import "../styles/base.css";
import "../styles/components.css";
import { PageWindow } from "./PageWindow";

const root = document.getElementById("root");
if (root) createRoot(root).render(<PageWindow />);
