/** The flat view's marks that know the scene: its palette, and what answers to the pointer. */

import { toHex } from "../../../basics/colour.ts";
import { Words as PlainWords, type WordsProps } from "../../../widgets/diagram/paper.tsx";
import { choose, pointAt } from "../choose.ts";
import type { Hit } from "../drawing/pick.ts";
import { type Choice, CROSS, type Paint } from "../drawing/shapes.ts";
import type { Point } from "../plan/camera.ts";
import { palette } from "../state.ts";

export { Paper } from "../../../widgets/diagram/paper.tsx";

export const ink = (paint: Paint) => toHex(palette.value(paint));

/** For words that lie over lines. */
export const haloed = () => ({
  stroke: ink("stage"),
  "stroke-width": 3,
  "stroke-linejoin": "round" as const,
  "paint-order": "stroke",
});

export function showTip(event: MouseEvent, under: Partial<Hit> | null): void {
  const { left, top } = (event.currentTarget as Element).closest(".stage")!.getBoundingClientRect();
  pointAt({ x: event.clientX - left, y: event.clientY - top }, under);
}

/** Makes an element answer to the pointer. */
export const live = (under: Partial<Hit>) => ({
  "data-choosing": under.choice ? "" : undefined,
  onPointerMove: (event: PointerEvent) => showTip(event, under),
  onPointerLeave: () => pointAt(null, null),
  onClick: (event: MouseEvent) => choose(under.choice ?? {}, event),
});

/** And to the keyboard. */
export const pressable = (choice: Choice) => ({
  ...live({ choice }),
  role: "button" as const,
  tabindex: 0,
  onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(choice, event);
  },
});

/** In any of the scene's paints, such as a head's. */
export const Words = ({ paint, ...rest }: Omit<WordsProps, "paint"> & { paint?: Paint }) => (
  <PlainWords {...rest} paint={ink(paint ?? "text-3")} />
);

/** On what is cut or switched off. */
export function Cross({ x, y }: Point) {
  return (
    <g
      class="sign-cut"
      transform={`translate(${x} ${y})`}
      stroke={ink("problem")}
      stroke-width="1.5"
    >
      <circle r="6.5" fill={ink("panel")} />
      <path d={CROSS} />
    </g>
  );
}
