/** The column of callouts, with a leader from each to its layer. */

import { type Callout, calloutsOf, HEADING, LINE, towerBeyond } from "../drawing/callouts.ts";
import { subject } from "../subject.ts";
import { choose } from "../choose.ts";
import { camera, layout, options } from "../state.ts";

const titleTop = ({ top, heading }: Callout) => top + (heading ? HEADING : 0);

interface Way {
  callout: Callout;
  elbow: number;
  edge: number;
  tower: ReturnType<typeof towerBeyond>;
}

/** Behind a tower that is in its way it is dotted, or it would seem to point at that tower. */
function Leader({ callout, elbow, edge, tower }: Way) {
  const { dot: { x, y }, anchor } = callout;
  const level = titleTop(callout) + LINE / 2;
  const hidden = tower && anchor.y > tower.top && anchor.y < tower.bottom && anchor.x < tower.left;
  const [from, to] = hidden ? [tower.left, tower.right] : [elbow, elbow];
  const onward = `M${to} ${anchor.y}H${elbow}L${edge - 6} ${level}H${edge + 4}`;
  return (
    <g class={callout.selected ? "leader selected" : "leader"} data-layer={callout.layer.key}>
      <path d={`M${x} ${y}L${anchor.x} ${anchor.y}H${from}${onward}`} />
      {hidden && <line x1={from} x2={to} y1={anchor.y} y2={anchor.y} />}
      <circle cx={x} cy={y} r="2.2" />
    </g>
  );
}

function Entry({ callout }: { callout: Callout }) {
  const { layer, title, shape, notes, parameters, heading, selected, choice, top } = callout;
  const count = <span class="callout-count">{parameters}</span>;
  return (
    <>
      {heading && (
        <div class="callout-heading" style={{ top: `${top}px` }}>
          <span>{heading.title}</span>
          <span class="callout-count">{heading.parameters}</span>
        </div>
      )}
      <button
        type="button"
        class={`callout callout-${layer.kind}`}
        data-layer={layer.key}
        data-group={layer.group}
        aria-pressed={selected}
        title={parameters === "tied" ? "Tied: it uses the embedding's weights" : undefined}
        style={{ top: `${titleTop(callout)}px` }}
        onClick={() => choose(choice)}
      >
        <span class="callout-line">
          <span class="callout-title">{title}</span>
          {!shape && count}
        </span>
        {shape && (
          <span class="callout-line">
            <span class="callout-shape">{shape}</span>
            {count}
          </span>
        )}
        {notes.map((note) => <span key={note} class="callout-note">{note}</span>)}
      </button>
    </>
  );
}

/** A rule down the side of each group, from its subtotal to its last callout. */
function GroupRule({ members }: { members: Callout[] }) {
  const [first, last] = [members[0], members.at(-1)!];
  const style = {
    top: `${first.top + 3}px`,
    height: `${last.top + last.height - first.top - 4}px`,
  };
  return <div class="callout-group" style={style} />;
}

export function Callouts() {
  if (!layout.value) return null;
  const callouts = calloutsOf(subject.value!, layout.value, camera.value!, options.value);
  const beyond = towerBeyond(layout.value, camera.value!);
  const elbow = Math.min(
    Math.max(beyond?.right ?? 0, ...callouts.map(({ anchor }) => anchor.x)) + 10,
    camera.value!.width - 20,
  );
  const rounded = !callouts.some(({ parameters }) => parameters.includes(","));
  const groups = Map.groupBy(callouts.filter(({ layer }) => layer.group), (one) => one.layer.group);
  return (
    <>
      <svg class="stage-leaders" aria-hidden="true">
        {callouts.filter(({ layer }) => !layer.aside).map((callout) => (
          <Leader
            key={callout.layer.key}
            callout={callout}
            elbow={elbow}
            edge={camera.value!.width}
            tower={beyond}
          />
        ))}
      </svg>
      <div
        class="stage-callouts"
        role="group"
        aria-label="Parts, top to bottom"
        data-rounded={rounded}
      >
        <div class="callout-header">
          <span>Part, shape</span>
          <span>Parameters</span>
        </div>
        {[...groups].map(([group, members]) => <GroupRule key={group} members={members} />)}
        {callouts.map((callout) => <Entry key={callout.layer.key} callout={callout} />)}
      </div>
    </>
  );
}
