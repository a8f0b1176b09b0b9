/** The threads and the MLPs, for pointer and keyboard. */

import { useSignal } from "@preact/signals";
import { openBlock, selectThread } from "../../../selection/paths/picture.ts";
import { type Mlp, type Thread } from "../../../selection/paths/threads.ts";
import { ink } from "../../../widgets/diagram/paper.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import type { Drawn } from "./body.tsx";
import { Notches } from "./letters.tsx";
import { course, diamond, ribbon, straight } from "./outlines.ts";
import { drawnThreads, exactly, idOf, paintOf } from "./subject.ts";

const STEPS: Record<string, number> = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };

const choose = (own: Thread | Mlp) =>
  "source" in own ? selectThread(own as Thread) : openBlock(own);

export function Threads({ picture, layout }: Drawn) {
  const { selected, path, answer } = picture;
  const marks = new Map([...drawnThreads(picture), ...picture.mlps].map((own) => [idOf(own), own]));
  const onPath = (own: Thread | Mlp) => path.some(({ thread }) => thread === own);
  const order = [...layout.strands.map(({ key, lane }) => ({ key, y: lane })), ...layout.beads]
    .sort((a, b) => b.y - a.y).map(({ key }) => key);
  const focused = useSignal<string | null>(null);
  const entry = [focused.value, selected && idOf(selected), order[0]].find((key) =>
    marks.has(key!)
  );

  /** One stop for Tab, within which the arrows move. What is pressed again opens its block. */
  function control(key: string) {
    const own = marks.get(key)!;
    const press = () => own === selected ? openBlock(own) : choose(own);
    return {
      role: "button" as const,
      tabindex: key === entry ? 0 : -1,
      "aria-label": exactly(picture, own),
      "aria-pressed": "head" in own ? own === selected : undefined,
      "data-key": key,
      "data-measured": own.measured,
      ...tipped(() => exactly(picture, own)),
      onFocus: () => focused.value = key,
      onClick: () => choose(own),
      onDblClick: () => openBlock(own),
      onKeyDown(event: KeyboardEvent) {
        if (!["Enter", " ", ...Object.keys(STEPS)].includes(event.key) || event.altKey) return;
        event.preventDefault();
        if (!STEPS[event.key]) return press();
        const next = order[order.indexOf(key) + STEPS[event.key]];
        const all = (event.currentTarget as Element).parentElement!.children as Iterable<
          SVGElement
        >;
        [...all].find(({ dataset }) => dataset.key === next)?.focus();
      },
    };
  }

  const estimated = ({ measured }: Thread | Mlp) => !measured && answer.mode === "effect";
  return (
    <>
      <g fill="none" pointer-events="none">
        {layout.strands.map((strand) => (
          <path
            key={strand.key}
            class="whole-reach"
            d={course(strand)}
            stroke-width={strand.width + 10}
            pointer-events="stroke"
            onClick={control(strand.key).onClick}
            onDblClick={control(strand.key).onDblClick}
            {...tipped(() => exactly(picture, marks.get(strand.key)!))}
          />
        ))}
      </g>
      <g role="group" aria-label="Threads and MLPs, from the lowest">
        {layout.strands.map((strand) => {
          const own = marks.get(strand.key) as Thread;
          const paint = ink(own.parked ? "bar" : paintOf(picture, own));
          const strength = estimated(own) ? 0.36 : onPath(own) || !selected ? 1 : 0.74;
          return (
            <g
              key={strand.key}
              class="whole-thread"
              data-parked={own.parked}
              {...control(strand.key)}
            >
              <path
                class="mark"
                d={ribbon(strand)}
                fill={paint}
                fill-opacity={strength}
              />
              {own.effect! < 0 && <Notches d={straight(strand)} width={strand.width} />}
            </g>
          );
        })}
        {layout.beads.map(({ key, x, y, size }) => (
          <g key={key} class="whole-bead" {...control(key)}>
            <path d={diamond(x, y, size + 2.5)} fill={ink("stage")} />
            <path
              class="mark"
              d={diamond(x, y, size)}
              fill={ink(paintOf(picture, marks.get(key)!))}
              fill-opacity={estimated(marks.get(key)!) ? 0.36 : 1}
            />
            {marks.get(key)!.effect! < 0 && (
              <path d={diamond(x, y, size / 2.2)} fill={ink("stage")} />
            )}
          </g>
        ))}
      </g>
      <g stroke={ink("stage")} stroke-width="1.2" pointer-events="none">
        {layout.strands.toSorted((a, b) => +onPath(marks.get(a.key)!) - +onPath(marks.get(b.key)!))
          .map(({ key, from, start }) => (
            <circle
              key={key}
              cx={from}
              cy={start}
              r={onPath(marks.get(key)!) ? 4.2 : 3.4}
              fill={ink(onPath(marks.get(key)!) ? "lead" : "text-3")}
            />
          ))}
      </g>
    </>
  );
}
