import "@fontsource/inter/latin-400.css";
import "@fontsource/inter/latin-500.css";
import "@fontsource/inter/latin-600.css";
import "@fontsource/jetbrains-mono/latin-400.css";
import "./styles/tokens.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/header.css";
import "./styles/chips.css";
import "./styles/notices.css";
import "./styles/rail.css";
import "./styles/bar.css";
import "./styles/inspector.css";
import "./styles/heads.css";

import { render } from "preact";
import { App } from "./app.tsx";
import { startAfreshOnArrival } from "./state/actions.ts";
import { keepSelectionInAddress } from "./state/history.ts";
import { stepWithArrowKeys } from "./state/keys.ts";

keepSelectionInAddress();
startAfreshOnArrival();
stepWithArrowKeys();
render(<App />, document.body);
