import "@fontsource/inter/latin-400.css";
import "@fontsource/inter/latin-500.css";
import "@fontsource/inter/latin-600.css";
import "@fontsource/jetbrains-mono/latin-400.css";
import "./styles/tokens.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/header.css";
import "./styles/models.css";
import "./styles/chips.css";
import "./styles/notices.css";
import "./styles/rail.css";
import "./styles/bar.css";
import "./styles/menus.css";
import "./styles/written.css";
import "./styles/narrow.css";
import "./styles/print.css";
import "./styles/inspector.css";
import "./styles/heads.css";
import "./styles/older.css";

import { render } from "preact";
import { App } from "./app.tsx";
import { refitFields } from "./controls/field_sizing.ts";
import { recallDraft } from "./lesson/draft.ts";
import { keepToTheFile } from "./lesson/file/opening.ts";
import { Boundary } from "./panels/boundary.tsx";
import { startAfreshOnArrival } from "./state/actions.ts";
import { keepSelectionInAddress } from "./state/history.ts";
import { stepWithArrowKeys } from "./state/keys.ts";
import { adaptToPrint } from "./state/print.ts";
import { requestBeforeRendering } from "./state/rendering.ts";
import { listUncaught } from "./state/resource.ts";
import { followServerChanges } from "./state/run.ts";
import { noteOutdatedMaps } from "./sweeps/unlinked.ts";

listUncaught();
requestBeforeRendering();
recallDraft();
keepSelectionInAddress();
keepToTheFile();
startAfreshOnArrival();
followServerChanges();
stepWithArrowKeys();
adaptToPrint();
addEventListener("resize", refitFields);
noteOutdatedMaps();
render(
  <Boundary name="The page">
    <App />
  </Boundary>,
  document.body,
);
