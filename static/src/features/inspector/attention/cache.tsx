/** The KV cache at work: what the pass that made this run reused, and what it computed. */

import type { Schemas, Token } from "../../../api/types.ts";
import { counted, formatBytes, formatFlops, formatPercent } from "../../../basics/numbers.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";
import { type Live, type PanelProps, sized } from "../../../selection/inspector.ts";
import { predictingPosition, sourcePosition } from "../../../selection/shown.ts";
import { NumberedToken } from "../../../widgets/controls/token_text.tsx";
import { useLoaded } from "../../../widgets/data/loaded.ts";
import { aboutRun } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { type Fact, Facts, Headline, Measured, Section } from "../../../widgets/section.tsx";

type Use = Schemas["CacheUse"];
type Part = Schemas["CachedPart"];

const STATES = { reused: "reused", computed: "computed now", expired: "out of the window" };

/** Python has no earlier run, so its lines make one like the server's. */
function python(use?: Use): string[] {
  const from = "from exploded.analysis.kv_cache import";
  if (use?.again) return [`${from} last_step`, "last_step(run)"];
  const across = use?.parts.some(({ across, reused }) => across && reused);
  if (!use?.matched && !across) return [`${from} cache_use`, "cache_use(run)"];
  const ids = `run.ids[:${use!.matched || 1}]`;
  const start = across ? `run.source_ids, target=${ids}` : ids;
  const earlier = use!.edited ? `model.run(${start})` : `model.run(${start}, edits=run.edits)`;
  const whole = across ? "run.source_ids, target=run.ids" : "run.ids";
  return [`${from} cache_use`, `cache_use(model.run(${whole}, edits=run.edits, reuse=${earlier}))`];
}

function Rows({ parts, tokens, at }: { parts: Part[]; tokens: Token[]; at: number }) {
  const stretch = stretchAround(Math.min(at, tokens.length - 1), sized(12, 16), tokens.length);
  const blocks = [...Map.groupBy(parts, ({ block }) => block)];
  function cell({ block, values, reused, expired }: Part, row: number) {
    const state = row >= reused ? "computed" : "reused";
    const said = `Block ${block}'s ${values ? "values" : "keys"}: ${STATES[state]}`;
    const title = row < expired ? `${said}, and ${STATES.expired}` : said;
    return <i key={values} data-state={state} data-expired={row < expired} title={title} />;
  }
  return (
    <>
      <ol class="cache-rows" style={{ "--blocks": blocks.length }}>
        <li class="axis">
          <span />
          <div>
            <span>block 0</span>
            {blocks.length > 1 && <span>{blocks.length - 1}</span>}
          </div>
        </li>
        {positionsIn(stretch).map((row) => (
          <li
            key={row}
            data-new={parts.some(({ reused }) => row >= reused)}
          >
            <span class="label">
              <NumberedToken tokens={tokens} position={row} />
            </span>
            <div>
              {blocks.map(([block, own]) => (
                <span key={block}>{own.map((part) => cell(part, row))}</span>
              ))}
            </div>
          </li>
        ))}
      </ol>
      {stretch.stop - stretch.start < tokens.length && (
        <p class="footnote">
          Positions {stretch.start}–{stretch.stop - 1} of{" "}
          {tokens.length}. Follow a token to see others.
        </p>
      )}
    </>
  );
}

function story({ again, edited, reused, computed }: Use): string {
  if (again) return "This is the last token's step, computed as if it had just been written.";
  if (edited) {
    return "The edits differ from the earlier run's, so all that they reach was computed.";
  }
  if (!reused) return "No earlier run had these rows. Write a token to see them reused.";
  if (!computed) return "An earlier run had every one of these rows.";
  return "A token sees none after it, so the earlier rows could not have changed.";
}

function bytesOf(use: Use, { model: { sizes } }: Live): Fact[] {
  const { token_bytes, held_bytes, needed_bytes, ungrouped_bytes } = use;
  const facts: (Fact | false)[] = [
    ["Each new token adds", formatBytes(token_bytes)],
    ["Held now", formatBytes(held_bytes)],
    needed_bytes < held_bytes && ["Of that, still in a window", formatBytes(needed_bytes)],
    ungrouped_bytes > held_bytes &&
    [`With ${sizes.head} key/value heads, not ${sizes.kv_head}`, formatBytes(ungrouped_bytes)],
  ];
  return facts.filter((fact) => !!fact);
}

function AtWork({ shown }: { shown: Live }) {
  const { run } = shown;
  const asked = aboutRun(shown, "kv-cache", {});
  const sources = { use: { ...asked, python: python(useLoaded({ asked })?.asked) } };
  return (
    <>
      <Measured
        name="kv-rows"
        title="KV cache"
        note="each block's keys and values"
        sources={sources}
      >
        {({ use }) => {
          const [own, across] = [false, true].map((is) => use.parts.filter((p) => p.across === is));
          const expires = own.some(({ expired }) => expired);
          return (
            <>
              <p class="lesson">
                <b>{counted(use.reused, "row")} reused, {use.computed} computed.</b> {story(use)}
              </p>
              <Rows parts={own} tokens={run.tokens} at={predictingPosition.value} />
              {across.length > 0 && (
                <>
                  <p class="lesson across">
                    Cross-attention's rows are the source's, and writing adds none. The encoder
                    keeps no cache of its own: it runs once.
                  </p>
                  <Rows parts={across} tokens={run.source} at={sourcePosition.value} />
                </>
              )}
              <p class="footnote cache-key">
                <i data-state="reused" /> {STATES.reused} <i data-state="computed" />{" "}
                {STATES.computed}
                {expires && (
                  <>
                    {" "}
                    <i data-state="reused" data-expired /> {STATES.expired}
                  </>
                )}
              </p>
            </>
          );
        }}
      </Measured>
      <Measured name="kv-saving" title="What it saves, and holds" sources={sources}>
        {({ use }) => (
          <>
            <Headline value={formatPercent(use.saved, use.saved > 0.99 ? 2 : 0)}>
              of this pass's matrix arithmetic was saved.
            </Headline>
            <Bars
              rows={[
                { label: "This pass", value: use.flops, kind: "strong" },
                { label: "No cache", value: use.flops_without },
              ]}
              format={formatFlops}
            />
            <Facts facts={bytesOf(use, shown)} />
            <p class="footnote">
              In float32. A run here also keeps its other
              values{use.needed_bytes < use.held_bytes &&
                ", and the rows that a window lets go"}, so that you can look at them.
            </p>
          </>
        )}
      </Measured>
    </>
  );
}

export function CachePanel({ shown }: PanelProps) {
  if (shown.model.counts.kv_cache_bytes_per_token) return <AtWork shown={shown} />;
  return (
    <Section name="kv-none" title="KV cache">
      <p class="lesson">
        This model has none. Each of its tokens sees the later ones too, so one more token would
        change every row, and nothing could be reused.
      </p>
    </Section>
  );
}
