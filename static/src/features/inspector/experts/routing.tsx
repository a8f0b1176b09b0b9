/** A mixture's router: the followed token's choice, every token's, and each expert's load. */

import { batch } from "@preact/signals";
import { greatest, upTo } from "../../../basics/arrays.ts";
import { counted, formatCount, formatPercent } from "../../../basics/numbers.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";
import { showBlock } from "../../../selection/actions.ts";
import {
  expert as selected,
  followToken,
  type Live,
  type PanelProps,
  sized,
} from "../../../selection/inspector.ts";
import { followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { loadsOf, type Routing, routingOf, useExpert } from "../../../widgets/data/routing.ts";
import { ExpertEdits } from "../../../widgets/expert_edits.tsx";
import { RowLabel } from "../../../widgets/marks/bar_row.tsx";
import { Mosaic } from "../../../widgets/marks/mosaic.tsx";
import { shareOf, tipped } from "../../../widgets/marks/tip.tsx";
import { Pager } from "../../../widgets/pickers.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import { slots } from "../../../widgets/slots.ts";
import { Choice } from "./choice.tsx";

const ROWS = 16;

export interface ExpertProps {
  shown: Live;
  expert: number;
}

/** `null` where the token did not go to that expert. */
function weightOf({ experts, weights }: Routing, token: number, expert: number): number | null {
  const choice = experts[token]?.indexOf(expert) ?? -1;
  return choice < 0 ? null : weights[token][choice] ?? NaN;
}

/** What the selected expert gets, and the edits that change that. */
export function OneExpert({ shown, expert }: ExpertProps) {
  return (
    <>
      <Measured
        name="one-expert"
        title={`Expert ${expert}`}
        sources={{ routing: routingOf(shown) }}
        offers={[]}
      >
        {({ routing }) => {
          const [load, weight] = [routing.load[expert], weightOf(routing, shown.position, expert)];
          return (
            <>
              <Headline value={formatCount(load)}>
                of {counted(shown.tokens.length, "token")} {load === 1 ? "goes" : "go"} to it.{" "}
                {followed(shown)}{" "}
                {weight === null ? "does not." : `gives it ${formatPercent(weight)}.`}
              </Headline>
              <ExpertEdits shown={shown} expert={expert} />
              <p class="footnote">
                Off, the next best takes its place. Forced, its score is raised to the token's
                highest.
              </p>
            </>
          );
        }}
      </Measured>
      {shown.recipe.edits && <slots.SideBySide shown={shown} />}
    </>
  );
}

/** A cell for each expert. The whole row is one target, since a cell can be narrower than a pixel. */
function Row(
  { shares, expert, name, onPick }: {
    shares: (number | null)[];
    expert: number;
    name(expert: number): string;
    onPick(expert: number): void;
  },
) {
  const at = (across: number) => Math.floor(across * shares.length);
  return (
    <div
      class="expert-cells"
      onClick={(event) => onPick(at(shareOf(event)[0]))}
      {...tipped((across) => name(at(across)))}
    >
      {shares.map((share, own) => (
        <i
          key={own}
          data-chosen={share !== null}
          data-marked={own === expert}
          style={{ "--share": share || 0 }}
        />
      ))}
    </div>
  );
}

function EveryToken({ shown, expert }: ExpertProps) {
  const { tokens, position, model: { sizes } } = shown;
  const stretch = stretchAround(position, ROWS, tokens.length);
  const [experts, rows] = [upTo(sizes.expert), positionsIn(stretch)];
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(sizes.expert / sized(8, 32))));
  const pick = (token: number, own: number) =>
    batch(() => {
      followToken(shown, token);
      selected.value = own;
    });
  return (
    <Measured
      name="routing-map broad"
      title="Tokens by experts"
      note="click one"
      sources={{ routing: routingOf(shown) }}
    >
      {({ routing }) => {
        const { load } = routing;
        // A typical token's heaviest: the first token often gives one expert nearly all.
        const tops = rows.map((at) => Math.max(...routing.weights[at].map(Number)));
        const heaviest = tops.sort((a, b) => a - b)[Math.floor(tops.length / 2)] || 1;
        const [most, used] = [Math.max(...load), load.filter(Boolean).length];
        return (
          <>
            <ol class="routes" data-crowded={sizes.expert > sized(40, 128)}>
              <li class="numbered" aria-hidden="true">
                <span />
                <div class="expert-cells">
                  {experts.map((own) => <span key={own}>{own % step === 0 && own}</span>)}
                </div>
              </li>
              {rows.map((token) => {
                const weights = experts.map((own) => weightOf(routing, token, own));
                const words = (weight: number | null) =>
                  weight === null ? "not chosen" : `weight ${weight.toPrecision(4)}`;
                return (
                  <li key={token} data-selected={token === position}>
                    <RowLabel onPick={() => followToken(shown, token)}>
                      <TokenName tokens={tokens} position={token} />
                    </RowLabel>
                    <Row
                      shares={weights.map((weight) => weight === null ? null : weight / heaviest)}
                      expert={expert}
                      name={(own) => `expert ${own}: ${words(weights[own])}`}
                      onPick={(own) => pick(token, own)}
                    />
                  </li>
                );
              })}
              <li class="load">
                <span class="label">load</span>
                <Row
                  shares={load.map((count) => count ? count / most : null)}
                  expert={expert}
                  name={(own) => `expert ${own}: ${counted(load[own], "token")}`}
                  onPick={(own) => (selected.value = own)}
                />
              </li>
            </ol>
            <p class="footnote">
              Colour is weight, clipped at {formatPercent(heaviest)}. The bars count tokens, up to
              {" "}
              {most}. This prompt uses {used} of the {load.length} experts.
            </p>
            <Pager shown={shown} stretch={stretch} />
          </>
        );
      }}
    </Measured>
  );
}

function EveryBlock({ shown, expert }: ExpertProps) {
  const columns = shown.model.sizes.expert;
  return (
    <Measured
      name="loads"
      title="Load in every block"
      note="click one"
      sources={{ loads: loadsOf(shown) }}
    >
      {({ loads }) => {
        const rows = loads.toReversed();
        const values = Float32Array.from(rows.flatMap(({ load }) => load));
        const blockAt = (cell: number) => rows[Math.floor(cell / columns)].block;
        const most = greatest(values);
        return (
          <>
            <Mosaic
              label="Each expert's load, in each block"
              {...{ values, columns }}
              range={most || 1}
              marked={rows.findIndex(({ block }) => block === shown.block) * columns + expert}
              height={`${Math.min(rows.length * sized(8, 16), 320)}px`}
              name={(cell) => `block ${blockAt(cell)}, tokens to expert ${cell % columns}`}
              onPick={(cell) =>
                batch(() => {
                  showBlock(shown.stack, blockAt(cell));
                  selected.value = cell % columns;
                })}
            />
            <p class="footnote">
              Block {loads[0].block} is at the bottom. The fullest colour is{" "}
              {counted(most, "token")}. Each block has experts of its own.
            </p>
          </>
        );
      }}
    </Measured>
  );
}

export function RoutingPanel({ shown }: PanelProps) {
  const expert = useExpert(shown);
  if (expert === null) return <p class="section footnote" data-behind>Computing…</p>;
  const mixtures = shown.model.parts.filter(({ role }) => role === "router").length;
  return (
    <>
      <EveryToken shown={shown} expert={expert} />
      <Choice shown={shown} expert={expert} />
      <OneExpert shown={shown} expert={expert} />
      {mixtures > 1 && <EveryBlock shown={shown} expert={expert} />}
    </>
  );
}
