import { Sheets } from "./compare/sheets.tsx";
import { LessonLayer } from "./lesson/lesson.tsx";
import { covered, editing, presented } from "./lesson/state.ts";
import { Bar } from "./panels/bar.tsx";
import { BlueprintOffer } from "./panels/blueprint_offer.tsx";
import { Chips } from "./panels/chips.tsx";
import { Header } from "./panels/header.tsx";
import { Inspector } from "./panels/inspector/inspector.tsx";
import { Notices, Outage, Problems } from "./panels/notices.tsx";
import { pane, Panes } from "./panels/panes.tsx";
import { Printout } from "./panels/printout.tsx";
import { Rail } from "./panels/rail.tsx";
import { Written } from "./panels/written.tsx";
import { Stage } from "./scene/stage.tsx";
import { sheet } from "./state/selection.ts";
import { shown as shownSignal, stale } from "./state/shown.ts";
import { chapter } from "./tour/state.ts";
import { Tour } from "./tour/tour.tsx";

/** The stylesheets read its attributes: `.app:has(…)` would restyle the page at every change. */
export function App() {
  const [shown, open] = [shownSignal.value, chapter.value];
  return (
    <div
      class="app"
      data-model={shown?.model.id}
      data-run={shown?.run?.id}
      data-pane={pane.value}
      data-sheet={shown && sheet.value}
      data-touring={!!(open && shown)}
      data-lesson={editing.value && !covered.value}
      data-points={open?.points}
      data-stale={stale.value}
    >
      <Header />
      {shown &&
        (shown.run
          ? <Chips shown={shown} run={shown.run} />
          : <BlueprintOffer described={shown.model} />)}
      <Rail />
      <Notices>{shown && <Written shown={shown} />}</Notices>
      <main class="centre">
        <Stage />
        <Printout />
        <Problems />
        <Outage />
      </main>
      {!presented.value && (open && shown ? <Tour open={open} model={shown.model} /> : <Bar />)}
      <LessonLayer />
      {shown && <Inspector shown={shown} />}
      <Sheets />
      <Panes />
    </div>
  );
}
