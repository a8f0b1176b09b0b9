import { fetchTop } from "../../api/client.ts";
import type { RunSummary } from "../../api/types.ts";
import { Slider } from "../../controls/slider.tsx";
import { Followed, TokenText } from "../../controls/token_text.tsx";
import { resource } from "../../state/resource.ts";
import { MAX_TEMPERATURE, temperature } from "../../state/selection.ts";
import { type Shown, shownPosition, shownRun } from "../../state/shown.ts";
import { counted, formatPercent, formatValue } from "../../text/numbers.ts";
import { BarRow } from "./bar_row.tsx";
import { DataOffer } from "./data_offer.tsx";
import { Section } from "./section.tsx";

const ROWS = 5;

const likeliest = resource((abort) => {
  const [run, position] = [shownRun.value, shownPosition.value];
  return run && fetchTop(run, position, ROWS, temperature.value, abort)
    .then((top) => ({ run, position, top }));
});

export function NextToken({ shown: { model, position }, run }: { shown: Shown; run: RunSummary }) {
  const loaded = likeliest.value;
  const top = loaded?.top ?? [];
  const rest = Math.max(0, top.reduce((left, { probability }) => left - probability, 1));
  const longest = Math.max(rest, top[0]?.probability);
  const last = position === run.tokens.length - 1;
  return (
    <Section
      name="next-token"
      title={last ? "Next token" : (
        <>
          Next after <Followed tokens={run.tokens} position={position} />
        </>
      )}
      note={`after all ${counted(model.spec.blocks, "block")}`}
      data={<DataOffer name="logits" index={`${position}`} />}
    >
      <ol class="bar-rows" data-behind={loaded?.run !== run || loaded.position !== position}>
        {top.map(({ id, text, probability, logit }, rank) => (
          <BarRow
            key={rank}
            label={<TokenText text={text} />}
            share={probability / longest}
            value={formatPercent(probability)}
            title={`Id ${id}, logit ${formatValue(logit)}, probability ${
              probability.toPrecision(7)
            }`}
            kind={rank === 0 ? "strong" : "weak"}
          />
        ))}
        {loaded && (
          <BarRow
            label="others"
            share={rest / longest}
            value={formatPercent(rest)}
            title={`The other ${counted(model.spec.vocabulary - ROWS, "token")}`}
            kind="rest"
          />
        )}
      </ol>
      <div class="temperature">
        <Slider label="Temperature" value={temperature} max={MAX_TEMPERATURE} />
        <output>{temperature.value.toFixed(2)}</output>
      </div>
    </Section>
  );
}
