/** Every block at once, with the picture's threads between them. */

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { chosenThread } from "../../../selection/paths/link.ts";
import type { Picture } from "../../../selection/paths/picture.ts";
import { block } from "../../../selection/selection.ts";
import { shown } from "../../../selection/shown.ts";
import { alignment } from "../../../widgets/alignment.ts";
import { headRoles } from "../../../widgets/data/head_roles.ts";
import { useLoaded } from "../../../widgets/data/loaded.ts";
import { ink } from "../../../widgets/diagram/paper.tsx";
import { fileStem } from "../../../widgets/diagram/save.ts";
import { Frame, type Room, SaveButton } from "../frame.tsx";
import { chipsOf, RAIL_HEADER, railOf } from "./aligned.ts";
import { Box, Plates, Streams, Tiles } from "./body.tsx";
import type { Subject } from "./bundles.ts";
import { columnAt } from "./columns.ts";
import { useGlide } from "./glide.ts";
import { useGrowth } from "./grow.ts";
import { headingOf } from "./heading.ts";
import { columnsFor, layOut, widthOf } from "./layout.ts";
import { Backings, Letters } from "./letters.tsx";
import { faces } from "./outlines.ts";
import { idOf, levelOf, subjectOf } from "./subject.ts";
import { Glow, Light } from "./light.tsx";
import { Threads } from "./threads.tsx";

/** In focus the picture is drawn as large as fits, from a layout that is at least this wide. */
const [ZOOMS, NARROWEST] = [[2.4, 2, 1.7, 1.45, 1.2], 820];

function fitted(picture: Picture, subject: Subject, size: Room["size"]) {
  function at(zoom: number) {
    const [width, height] = [size.width, size.height].map((own) => Math.floor(own / zoom));
    const columns = columnsFor(subject, width);
    const heading = headingOf(picture, columns, subject.followed, widthOf(columns, width), width);
    const top = Math.max(heading.bottom, picture.plain ? 0 : RAIL_HEADER);
    const end = layOut(subject, width, top, height - 6);
    return { subject, heading, end, zoom, fits: end.width <= width && end.height <= height - 6 };
  }
  const zooms = ZOOMS.filter((zoom) => picture.plain && size.width / zoom >= NARROWEST);
  return zooms.map(at).find(({ fits }) => fits) ?? at(1);
}

function Drawing({ picture, size, scrolled }: Room & { picture: Picture }) {
  const { model } = picture.shown;
  // They take a run of their own, so the threads come first.
  const asked = useRef("");
  if (picture.answer.settled) asked.current = model.id;
  const sources = asked.current === model.id && { roles: headRoles(picture.shown) };
  const roles = useLoaded((sources || {}) as Exclude<typeof sources, false>)?.roles;

  const { subject, heading, end, zoom } = useMemo(
    () => fitted(picture, subjectOf(picture, roles), size),
    [picture, roles, size],
  );
  const layout = useGlide(end, `${model.id} ${size.width} ${size.height} ${zoom}`);
  // Until the user picks a block, it is the selected thread's.
  const place = (block.value === null || picture.plain) && picture.selected || shown.value;
  const lit = shown.value?.model === model && (!picture.plain || picture.selected);
  const selected = lit ? levelOf(picture, place!.stack, place!.block) : -1;

  useLayoutEffect(() => {
    const chips = picture.plain ? null : chipsOf(layout, size.width, picture.shown.run.tokens);
    alignment.value = {
      model,
      lit: place,
      ...railOf(layout, selected, scrolled, size.height),
      columns: chips && { ...chips, run: picture.shown.run },
    };
  }, [layout, selected, scrolled]);

  const paper = useRef<SVGSVGElement>(null);
  const chosen = picture.selected && idOf(picture.selected);
  useLayoutEffect(() => {
    const [frame, strand] = [
      paper.current!.parentElement!,
      end.strands.find(({ key }) => key === chosen),
    ];
    frame.scrollLeft = (strand?.to ?? columnAt(end.columns, subject.followed).x) + 60 - size.width;
    const top = (strand?.lane ?? 0) - frame.scrollTop;
    if (strand && chosenThread.peek() && (top < 40 || top > size.height - 40)) {
      frame.scrollTop = strand.lane - size.height / 2;
    }
  }, [chosen, end.width]);
  useGrowth(paper);

  const drawn = { picture, subject, layout };
  const [title, { answer }] = [heading.labels[0], heading];
  const height = layout.height + 6;
  return (
    <>
      <svg
        ref={paper}
        class="stage-paper"
        width={layout.width * zoom}
        height={height * zoom}
        viewBox={`0 0 ${layout.width} ${height}`}
        font-family="Inter, system-ui, sans-serif"
        role="group"
        aria-label={heading.title}
        data-moving={layout !== end}
      >
        <rect width={layout.width} height={height} fill={ink("stage")} />
        <Plates {...drawn} selected={selected} />
        <Streams {...drawn} tip={heading.tip} />
        <Tiles {...drawn} />
        <Light {...drawn} tip={heading.tip} />
        <Threads {...drawn} />
        <Backings labels={layout.labels} />
        <Glow {...drawn} tip={heading.tip} />
        {answer && (
          <Box outline={faces(answer.x, answer.y, answer.width, answer.height, 6)} paint="lead" />
        )}
        {[...heading.labels, ...layout.labels].map((label) => (
          <Letters key={label.key} label={label} />
        ))}
      </svg>
      <SaveButton
        stem={`${fileStem(model)}-whole-model`}
        x={(title.x + title.width) * zoom}
        y={(title.y + title.height / 2) * zoom}
      />
    </>
  );
}

export const Tower = ({ picture }: { picture: Picture }) => (
  <Frame>{(room) => <Drawing picture={picture} {...room} />}</Frame>
);
