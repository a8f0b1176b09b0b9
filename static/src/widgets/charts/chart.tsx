import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { cssColour } from "../../basics/colour.ts";
import { onResize } from "../controls/size.ts";
import { sized } from "../../selection/inspector.ts";
import { perform } from "../../selection/resource.ts";
import { saveSvgText } from "../../basics/save.ts";
import { delay } from "../../basics/waiting.ts";
import { type Figure, fill, styled } from "./fill.ts";
import { plotly, type Point } from "./plotly.ts";
import layout from "chart-templates/layout.json" with { type: "json" };

/** A chart takes longer than all else that a click changes, so one that is not seen comes last. */
const OUT_OF_SIGHT_MS = 300;

interface Props {
  /** Of the saved file. */
  name: string;
  /** What it shows, for a screen reader. */
  label: string;
  template: Figure;
  values: Figure;
  height: number;

  onPick?: (point: Point) => void;
}

export function Chart({ name, label, template, values, height, onPick }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const width = useSignal(0);
  const drawn = useSignal("");
  const font = { size: sized(11, 15) };
  const shared = fill(layout, { font, xaxis: { title: { font } }, yaxis: { title: { font } } });
  const frame = { layout: { template: { layout: shared }, width: width.value, height } };
  const figure = JSON.stringify(fill(styled(fill(template, frame), cssColour), values));

  useLayoutEffect(() => {
    const element = box.current!;
    const stop = onResize(element, () => (width.value = element.clientWidth));

    return () => {
      stop();
      if (drawn.peek()) plotly().then(({ purge }) => purge(element));
    };
  }, []);

  useEffect(() => {
    let wanted = width.value > 0;
    perform(async () => {
      if (box.current!.getBoundingClientRect().top > innerHeight) await delay(OUT_OF_SIGHT_MS);
      const { react } = await plotly();
      if (!wanted) return;
      const config = { displayModeBar: false };
      const plot = await react(box.current!, { ...JSON.parse(figure), config });
      if (!wanted) return;
      plot.removeAllListeners("plotly_click");
      plot.on("plotly_click", ({ points }) => onPick?.(points[0]));
      drawn.value = figure;
    });
    return () => void (wanted = false);
  }, [figure]);

  async function save() {
    const options = { format: "svg", imageDataOnly: true, width: width.value, height };
    saveSvgText(name, await (await plotly()).toImage(box.current!, options));
  }

  return (
    <figure class="chart" data-chart={name} data-behind={drawn.value !== figure}>
      <div ref={box} role="img" aria-label={label} style={{ height: `${height}px` }} />
      {drawn.value && (
        <button type="button" class="quiet" onClick={() => perform(save)}>Save SVG</button>
      )}
    </figure>
  );
}
