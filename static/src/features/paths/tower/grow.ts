/** On the way into a block, its plate grows into the block's own view. */

import { effect } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { wholeModel } from "../../../selection/paths/link.ts";
import { wanted } from "../../../selection/shown.ts";
import { holdsStill } from "./glide.ts";

const TIMING = { duration: 620, easing: "cubic-bezier(0.5, 0, 0.15, 1)" };

function grow(paper: SVGSVGElement): void {
  const { stack, block } = wanted.peek() ?? {};
  const plate = paper.querySelector(`[data-plate="${stack} ${block}"] .face`);
  if (!plate) return;
  const centre = paper.closest("main")!;
  const [stage, whole, own] = [centre, paper, plate].map((each) => each.getBoundingClientRect());
  const ghost = paper.cloneNode(true) as SVGSVGElement;
  ghost.querySelector(":scope > rect")!.remove();
  ghost.setAttribute("class", "whole-ghost");
  ghost.setAttribute("inert", "");
  ghost.ariaHidden = "true";
  ghost.style.cssText = `left: ${whole.x - stage.x}px; top: ${
    whole.y - stage.y
  }px; transform-origin: 0 ${own.y + own.height / 2 - whole.y}px`;
  // By the next frame the block's view has taken the tower's place.
  requestAnimationFrame(() => {
    if (wholeModel.peek()) return;
    const closed = `translate(${own.x - stage.x}px, ${own.y - stage.y}px) scale(${
      own.width / stage.width
    }, ${own.height / stage.height})`;
    centre.querySelector(".stage")?.animate({
      transform: [closed, "none"],
      transformOrigin: ["0 0", "0 0"],
    }, TIMING);
    centre.append(ghost);
    ghost.animate({ scale: ["1 1", "1 5"], opacity: [1, 0.25, 0, 0] }, TIMING).finished.finally(
      () => ghost.remove(),
    );
  });
}

export function useGrowth(paper: RefObject<SVGSVGElement | null>): void {
  useEffect(() =>
    effect(() => {
      if (!wholeModel.value && paper.current && !holdsStill()) grow(paper.current);
    }), []);
}
