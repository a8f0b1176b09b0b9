/** The drawing, layer by layer. */

import type { Layout, Placed } from "../plan/layout.ts";
import { drawAside } from "./aside.ts";
import { drawBars } from "./bars.ts";
import { drawBlueprint } from "./blueprint.ts";
import { drawPipe } from "./pipe.ts";
import { drawLetters, drawPanels, drawSlab, drawValues } from "./plates.ts";
import { combine, type Drawing, onFront, point } from "./shapes.ts";
import { isSelected, type Options, type Subject } from "./subject.ts";
import { drawGuide, drawTokens, sliceOf, wordOn } from "./tokens.ts";

function drawContents(placed: Placed, subject: Subject, layout: Layout, options: Options) {
  const { kind } = placed.layer;
  const { recording, model } = subject;
  if (kind === "slab") return drawSlab(placed, layout.closed);
  if (kind === "shelf") return {};
  if (!recording) return drawBlueprint(placed, model, layout);
  if (kind === "tokens") return drawTokens(placed, recording, layout);
  if (kind === "attention" || kind === "source") return {};
  if (kind === "bars") return drawBars(placed, recording, options);
  if (layout.closed === 1) return {};
  // A router with room to spare names its tokens, as attention's deck does.
  const words = placed.layer.spacious && layout.closed <= 0.5
    ? recording.columns.map((column) => {
      const style = column.position === recording.position ? "routed chosen" : "routed";
      return wordOn(placed, recording, column, style);
    })
    : [];
  return combine([drawValues(placed, recording, layout), { labels: words }]);
}

/** Side-by-side plates stand on rods, from the whole layer below them to the whole layer above. */
function drawRods(placed: Placed[]): Partial<Drawing> {
  const whole = ({ layer }: Placed) => layer.slots === 1;
  return {
    rods: placed.flatMap(({ plates }, index) => {
      if (whole(placed[index]) || !whole(placed[index - 1])) return [];
      const [below, above] = [placed[index - 1], placed.slice(index).find(whole)!];
      return plates.map(({ box }) => {
        const x = (box.min.x + box.max.x) / 2;
        const points = [point(x, below.box.max.y), point(x, above.box.min.y)];
        return { points, radius: 1.8, paint: "metal" };
      });
    }),
  };
}

/** All but the posts, the threads and the experts, which a hover redraws by themselves. */
export function drawBody(subject: Subject, layout: Layout, options: Options): Drawing {
  const { recording } = subject;
  const layers = layout.placed.flatMap((placed) => {
    const { layer, box } = placed;
    const hasText = recording && (layer.kind === "tokens" || layer.kind === "bars");
    const named = layout.closed > (box.max.y - box.min.y > 15 ? 0.5 : 1) && !hasText;
    const selected = isSelected(layer, options.part);
    return [
      drawPanels(placed, layout, recording, selected ? options.part : null),
      drawContents(placed, subject, layout, options),
      drawLetters(placed),
      {
        labels: named
          ? [
            onFront(
              sliceOf(placed, { from: 0, to: layer.stack ? 0.8 : 0.32 }),
              layer.title,
              selected ? "name chosen" : "name",
            ),
          ]
          : [],
      },
    ];
  });
  const leaving = {
    solids: layout.leaving.map((box) => ({ box, radius: 7, finish: "ghost" as const })),
  };
  const rods = [...Map.groupBy(layout.placed, ({ layer }) => layer.aside).values()].map(drawRods);
  const pipes = [drawPipe(subject, layout, options), drawAside(layout)];
  const whole = combine([...layers, leaving, ...rods, ...pipes]);
  if (recording) return combine([whole, drawGuide(layout, recording)]);
  return { ...whole, rods: whole.rods.map((rod) => ({ ...rod, paint: ["metal", "stage", 0.45] })) };
}
