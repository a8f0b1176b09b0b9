import { upTo } from "../../../basics/arrays.ts";
import { whyNot } from "../../../api/backend.ts";
import { formatCount, formatValue } from "../../../basics/numbers.ts";
import { slice } from "../../../widgets/data/sources.ts";
import { printed } from "../../../widgets/marks/cells.tsx";
import { Table, Traceable } from "../../../widgets/marks/table.tsx";
import { Measured } from "../../../widgets/section.tsx";
import type { PanelProps } from "../../../selection/inspector.ts";
import { TokenMap } from "./values.tsx";

const PAIRS = 8;

/** Sinusoidal positions: the followed token's, worked out, and those of its neighbours. */
export function Waves({ shown, part }: PanelProps) {
  const { model: { spec: { width } }, position } = shown;
  const pairs = Math.floor(width / 2);
  return (
    <>
      <Measured
        name="waves"
        title={`The waves at position ${position}`}
        note={pairs > PAIRS ? `${PAIRS} of ${formatCount(pairs)} pairs` : "in radians"}
        lesson="Fast waves tell neighbours apart, and slow ones measure long distances, like the hands of a clock."
        sources={{ waves: slice(shown, part.name, position) }}
        results={["waves"]}
      >
        {({ waves: { values, onTrace } }) => (
          <Table name="steps-table" columns={["channels", "angle", "sin", "cos"]}>
            {upTo(Math.min(pairs, PAIRS)).map((at) => {
              const even = 2 * Math.max(at, Math.floor(at * pairs / PAIRS));
              return (
                <tr key={even}>
                  <th scope="row">{even}, {even + 1}</th>
                  <td>{formatValue(position * 10_000 ** (-even / width))}</td>
                  {[even, even + 1].map((channel) => (
                    <td key={channel} title={whyNot("trace") ?? "Click to trace it"}>
                      <Traceable
                        trace={() =>
                          onTrace(channel)}
                      >
                        {printed(values[channel])}
                      </Traceable>
                    </td>
                  ))}
                </tr>
              );
            })}
          </Table>
        )}
      </Measured>
      <TokenMap
        shown={shown}
        part={part}
        title="Position by position"
        note="whatever the token"
        after={() => null}
        between={(at) => <code>{at}</code>}
      />
    </>
  );
}
