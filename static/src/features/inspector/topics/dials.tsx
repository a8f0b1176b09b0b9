import { batch } from "@preact/signals";
import { sharedHead, withRole } from "../../../model/parts.ts";
import { upTo } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import * as selection from "../../../selection/selection.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { rotaryTable } from "../../../model/roles/positions.ts";
import { tensor } from "../../../widgets/data/sources.ts";
import { Drawing } from "../../../widgets/marks/drawing.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { HeadRange, Options, TokenRange } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import type { PanelProps } from "../../../selection/inspector.ts";

type Pair = [number, number];

/** In degrees, and with as many whole turns as bring it nearest to `near`. */
function angle([x, y]: Pair, near = 0): number {
  const own = Math.atan2(y, x) * 180 / Math.PI;
  return own + 360 * Math.round((near - own) / 360);
}

function Dial(
  { pair, before, after, turn }: { pair: number; before: Pair; after: Pair; turn: number },
) {
  const [start, end] = [angle(before), angle(after, angle(before) + turn)];
  const hand = (own: number) => ({ rotate: `${-own}deg` });
  const point = (values: Pair) => `(${values.map(formatValue).join(", ")})`;
  const text = `pair ${pair}: ${point(before)} turns ${formatValue(turn)}° to ${point(after)}`;
  return (
    <li {...tipped(() => text)}>
      <svg viewBox="-20 -20 40 54" role="img" aria-label={text}>
        <circle class="face" r={18} />
        <circle
          class="swept"
          r={8.75}
          pathLength={360}
          style={{ ...hand(start + turn), strokeDasharray: `${turn % 360} 360` }}
        />
        {before.some(Boolean) && <path class="before" d="M0 0H17" style={hand(start)} />}
        {after.some(Boolean) && <path class="after" d="M0 0H17" style={hand(end)} />}
        <text y={31} text-anchor="middle">{turn < 10 ? turn.toFixed(1) : turn.toFixed(0)}°</text>
      </svg>
    </li>
  );
}

/** Each rotary pair of the followed token's query or key, before and after its turn. */
export function Dials({ shown, part }: PanelProps) {
  const { model, position, head } = shown;
  const { rotary_channel, head_channel } = model.sizes;
  const side = part.role === "turned_key" ? part.role : "turned_query";
  const index = `${position},${side === "turned_key" ? sharedHead(model, head) : head}`;
  const half = rotary_channel / 2;
  // A table that the shown block does not read is drawn with the first block that does.
  const turned = [withRole(shown, side), ...model.parts]
    .find((own) => own?.role === side && rotaryTable(own) === rotaryTable(part))!;
  const turnsHere = !!withRole(shown, side);
  const amplitude = model.spec.rotary?.amplitude ?? 1;
  // No pair turns more than a radian in one step, so position 1 tells of the whole turns.
  const wave = (name: string, at: number) => tensor(shown, `${rotaryTable(part)}.${name}`, `${at}`);
  const sources = {
    after: tensor(shown, turned.name, index),
    before: tensor(shown, turned.reads[0], index),
    cos: wave("cos", position),
    sin: wave("sin", position),
  };
  const [stepCos, stepSin] = ["cos", "sin"].map((name) => wave(name, Math.min(position, 1)));
  return (
    <Measured
      name="dials"
      title={<>{followed(shown)} at position {position}</>}
      note={`${half} pairs, fast to slow`}
      lesson={`Channels i and i + ${half} make a hand on a dial. Fast dials tell neighbours apart, and slow ones measure long distances, like the hands of a clock.${
        2 * half < head_channel ? ` Channels ${2 * half} to ${head_channel - 1} do not turn.` : ""
      }${
        turned.block === shown.block
          ? ""
          : ` Block ${shown.block} ${
            turnsHere ? "has other speeds" : "turns nothing"
          }, so this is block ${turned.block}.`
      }`}
      sources={{ ...sources, stepCos, stepSin }}
      offers={Object.values(sources)}
      results={["after", "cos", "sin"]}
      controls={
        <>
          <Options
            label="Vector"
            options={[["turned_query", "Query"], ["turned_key", "Key"]]}
            value={side}
            onPick={(own) =>
              batch(() => {
                if (!turnsHere) selection.block.value = turned.block;
                selection.part.value = model.parts.find(({ role }) => role === own)!.short;
              })}
          />
          <TokenRange shown={shown} />
          <HeadRange shown={shown} />
        </>
      }
    >
      {({ before, after, cos, sin, stepCos, stepSin }) => (
        <>
          <Drawing name="dials">
            <ol class="dial-grid">
              {upTo(half).map((pair) => (
                <Dial
                  key={pair}
                  pair={pair}
                  before={[before.values[pair], before.values[pair + half]]}
                  after={[after.values[pair], after.values[pair + half]]}
                  turn={angle(
                    [cos.values[pair], sin.values[pair]],
                    position * angle([stepCos.values[pair], stepSin.values[pair]]),
                  )}
                />
              ))}
            </ol>
          </Drawing>
          <p class="footnote">
            <i class="key before" />before <i class="key after" />after. Hands show direction only:
            {" "}
            {amplitude === 1
              ? "a turn keeps the length"
              : `each length is also multiplied by ${formatValue(amplitude)}`}.
          </p>
        </>
      )}
    </Measured>
  );
}
