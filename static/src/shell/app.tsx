import { lockedOut } from "../api/token.ts";
import { Sheets } from "../features/compare/sheets.tsx";
import { Learn } from "../features/learn/learn.tsx";
import { leaveLearn } from "../features/learn/opening.ts";
import { SlowCaption } from "../features/learn/slow/caption.tsx";
import { SlowPanel } from "../features/learn/slow/panel.tsx";
import { isSlow } from "../features/learn/slow/state.ts";
import { learning } from "../selection/learn/link.ts";
import { LessonLayer } from "../features/lesson/lesson.tsx";
import { covered, editing, presented, stopPresenting } from "../selection/lesson/state.ts";
import { Bar } from "./bar.tsx";
import { BlueprintOffer } from "./blueprint_offer.tsx";
import { Boundary } from "../widgets/boundary.tsx";
import { Chips } from "./chips.tsx";
import { Header } from "./header.tsx";
import { Inspector } from "../features/inspector/inspector.tsx";
import { Notices, Outage, Problems } from "./notices.tsx";
import { Panes } from "./panes.tsx";
import { Printout } from "./printout.tsx";
import { Rail } from "./rail.tsx";
import { TokenRequest } from "./token.tsx";
import { Written } from "./written.tsx";
import { FocusBar } from "../features/scene/focus/focus.tsx";
import { focus } from "../selection/scene.ts";
import { Stage } from "../features/scene/stage.tsx";
import { WholeModel } from "../features/paths/stage.tsx";
import { wholeModel } from "../selection/paths/link.ts";
import { pane, sheet } from "../selection/selection.ts";
import { shown as shownSignal, stale } from "../selection/shown.ts";
import { chapter } from "../features/tour/state.ts";
import { Tour } from "../features/tour/tour.tsx";

function leaveLesson(): void {
  stopPresenting();
  editing.value = false;
}

/** What Learn takes the place of, less the inspector. */
function Model() {
  const [shown, open] = [shownSignal.value, chapter.value];
  return (
    <>
      <Boundary name="The tokens" place="token-row">
        {shown &&
          (shown.run
            ? <Chips shown={shown} run={shown.run} />
            : <BlueprintOffer described={shown.model} />)}
      </Boundary>
      <Boundary name="The blocks" place="rail">
        {!focus.value && <Rail />}
      </Boundary>
      <Boundary name="The notices" place="notices">
        <Notices>{shown && <Written shown={shown} />}</Notices>
      </Boundary>
      <main class="centre">
        <Boundary name="The drawing" place="for-stage">
          {wholeModel.value ? <WholeModel /> : <Stage />}
          {!wholeModel.value && <Printout />}
        </Boundary>
        <Problems />
        <Outage />
      </main>
      <Boundary name="The bar" place="bar">
        {!presented.value && !(open && shown) &&
          (isSlow.value ? <SlowCaption /> : focus.value ? <FocusBar /> : <Bar />)}
      </Boundary>
    </>
  );
}

/** The stylesheets read its attributes: `.app:has(…)` would restyle the page at every change. */
export function App() {
  const [shown, open] = [shownSignal.value, chapter.value];
  const panelled = !learning.value && !focus.value;
  return (
    <div
      class="app"
      data-model={shown?.model.id}
      data-run={shown?.run?.id}
      data-pane={pane.value}
      data-sheet={shown && sheet.value}
      data-touring={!!(open && shown)}
      data-lesson={editing.value && !covered.value}
      data-sight={open?.sight}
      data-focus={focus.value}
      data-whole={wholeModel.value}
      data-stale={stale.value}
    >
      <Boundary name="The header" place="header">
        <Header />
      </Boundary>
      {learning.value
        ? (
          <Boundary name="Learn" close={leaveLearn}>
            <Learn>
              <Outage />
            </Learn>
          </Boundary>
        )
        : <Model />}
      <Boundary name="The tour" place="bar">
        {!presented.value && open && shown && <Tour open={open} model={shown.model} />}
      </Boundary>
      <Boundary name="The lesson" close={leaveLesson}>
        <LessonLayer />
      </Boundary>
      {panelled && (
        <Boundary name="The inspector" place="inspector">
          {isSlow.value ? <SlowPanel /> : shown && <Inspector shown={shown} />}
        </Boundary>
      )}
      <Boundary name="The sheet" close={() => (sheet.value = null)}>
        <Sheets />
      </Boundary>
      {panelled && <Panes />}
      {lockedOut.value && <TokenRequest />}
    </div>
  );
}
