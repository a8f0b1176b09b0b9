import "@fontsource/inter/latin-400.css";
import "@fontsource/inter/latin-500.css";
import "@fontsource/inter/latin-600.css";
import "@fontsource/jetbrains-mono/latin-400.css";
import "./main.css";

import { render } from "preact";
import { App } from "./shell/app.tsx";
import { fillSlots } from "./shell/slots.ts";
import { anchorMenus } from "./widgets/controls/anchoring.ts";
import { refitFields } from "./widgets/controls/field_sizing.ts";
import { recallDraft } from "./selection/lesson/draft.ts";
import { keepToTheFile } from "./features/lesson/file/opening.ts";
import { offerTourOnce } from "./features/tour/entry.tsx";
import { Boundary } from "./widgets/boundary.tsx";
import { startAfreshOnArrival } from "./selection/actions.ts";
import { keepSelectionInAddress } from "./selection/history.ts";
import { stepWithArrowKeys } from "./selection/keys.ts";
import { adaptToPrint } from "./shell/print.ts";
import { requestBeforeRendering } from "./shell/rendering.ts";
import { listUncaught } from "./selection/resource.ts";
import { followServerChanges } from "./selection/run.ts";
import { noteOutdatedMaps } from "./selection/sweeps/unlinked.ts";

listUncaught();
fillSlots();
requestBeforeRendering();
recallDraft();
keepSelectionInAddress();
keepToTheFile();
offerTourOnce();
startAfreshOnArrival();
followServerChanges();
stepWithArrowKeys();
adaptToPrint();
anchorMenus();
addEventListener("resize", refitFields);
noteOutdatedMaps();
render(
  <Boundary name="The page">
    <App />
  </Boundary>,
  document.body,
);
