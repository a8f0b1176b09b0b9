/** The threads, the MLPs, and the light along the selected path. */

import { useSignal } from "@preact/signals";
import { openBlock, selectThread } from "../../../selection/paths/picture.ts";
import { arrives, type Mlp, type Thread } from "../../../selection/paths/threads.ts";
import { ink } from "../../../widgets/diagram/paper.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import type { Drawn } from "./body.tsx";
import { columnAt } from "./columns.ts";
import { Notches } from "./letters.tsx";
import { course, diamond, ribbon } from "./outlines.ts";
import { drawnThreads, exactly, idOf, paintOf } from "./subject.ts";

const STEPS: Record<string, number> = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };

const choose = (own: Thread | Mlp) =>
  "source" in own ? selectThread(own as Thread) : openBlock(own);

/** The streams that join the path's threads: up from a tile, and on to the answer. */
export function Light({ picture, subject, layout, tip }: Drawn & { tip: number }) {
  const { path, answer } = picture;
  const { x } = columnAt(layout.columns, subject.followed);
  const strands = path.map(({ thread }) => layout.strands.find(({ key }) => key === idOf(thread))!);
  const lowest = subject.threads.find(({ key }) => key === strands[0]?.key);
  const rising = strands.map(({ start }, at) => {
    if (at) return `M${strands[at - 1].to} ${strands[at - 1].arrival}V${start}`;
    const column = columnAt(layout.columns, lowest!.from);
    return `M${column.x} ${layout.towers[column.tower].base}V${start}`;
  });
  const reaches = !!path.length && arrives(answer, path.at(-1)!.thread);
  const d = rising.join("") + (reaches ? `M${x} ${strands.at(-1)!.arrival}V${tip + 8}` : "");
  return (
    <g class="whole-light" fill="none" stroke-linecap="round" pointer-events="none">
      {[11, 6].map((width) => (
        <path key={width} d={d} stroke={ink("brass")} stroke-width={width} opacity="0.13" />
      ))}
      <path d={d} stroke={ink("lead")} stroke-width="2.4" />
      <path d={`M${x} ${tip}l6 10h-12Z`} fill={ink(reaches ? "lead" : "bar")} />
    </g>
  );
}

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
        {layout.strands.map((strand) =>
          onPath(marks.get(strand.key)!) &&
          [10, 5].map((more) => (
            <path
              key={strand.key + more}
              d={course(strand)}
              stroke={ink(paintOf(marks.get(strand.key)!))}
              stroke-width={strand.width + more}
              opacity="0.12"
            />
          ))
        )}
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
          const paint = ink(own.parked ? "bar" : paintOf(own));
          const strength = estimated(own) ? 0.36 : onPath(own) || !selected ? 1 : 0.72;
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
                stroke={own === selected ? ink("lead") : undefined}
                stroke-width="0.8"
              />
              {own.effect! < 0 && (
                <Notches
                  d={`M${Math.min(strand.from, strand.to) + 36} ${strand.lane}H${
                    Math.max(
                      Math.min(strand.from, strand.to) + 36,
                      Math.max(strand.from, strand.to) - 36,
                    )
                  }`}
                  width={strand.width}
                />
              )}
            </g>
          );
        })}
        {layout.beads.map(({ key, x, y, size }) => (
          <g key={key} class="whole-bead" {...control(key)}>
            <path d={diamond(x, y, size + 2.5)} fill={ink("stage")} />
            <path
              class="mark"
              d={diamond(x, y, size)}
              fill={ink(paintOf(marks.get(key)!))}
              fill-opacity={estimated(marks.get(key)!) ? 0.36 : 1}
            />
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
