import { Sheets } from "./compare/sheets.tsx";
import { Bar } from "./panels/bar.tsx";
import { BlueprintOffer } from "./panels/blueprint_offer.tsx";
import { Chips } from "./panels/chips.tsx";
import { Header } from "./panels/header.tsx";
import { Inspector } from "./panels/inspector/inspector.tsx";
import { Notices, Problems } from "./panels/notices.tsx";
import { Rail } from "./panels/rail.tsx";
import { Stage } from "./scene/stage.tsx";
import { shown as shownSignal, stale } from "./state/shown.ts";

export function App() {
  const shown = shownSignal.value;
  return (
    <div
      class="app"
      data-model={shown?.model.id}
      data-run={shown?.run?.id}
      data-stale={stale.value}
    >
      <Header />
      {shown &&
        (shown.run
          ? <Chips shown={shown} run={shown.run} />
          : <BlueprintOffer described={shown.model} />)}
      <Rail />
      <Notices />
      <main class="centre">
        <Stage />
        <Problems />
      </main>
      <Bar />
      {shown && <Inspector shown={shown} />}
      <Sheets />
    </div>
  );
}
