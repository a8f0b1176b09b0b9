import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { onResize } from "../../../widgets/controls/size.ts";

const FAINT = 0.045;

interface Props {
  /** One for each token of the source. */
  weights: Float32Array;
  /** The position of the first source word that is drawn. */
  first: number;
  /** The place of the target's word among those that are drawn. */
  reader: number;
  fill: string;
  /** Two paragraphs of buttons: the source, and the target. */
  children: [ComponentChildren, ComponentChildren];
}

/** The source over the target, with threads from one word of the target to where it looks. */
export function Between({ weights, first, reader, fill, children: [source, target] }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [paths, setPaths] = useState<string[]>([]);
  useLayoutEffect(() => {
    // The words wrap as text does, so the threads follow the layout.
    return onResize(box.current!, () => {
      const [above, below] = [...box.current!.querySelectorAll(".words")]
        .map((words) => [...words.querySelectorAll("button")]);
      const middle = (word: HTMLElement) => word.offsetLeft + word.offsetWidth / 2;
      const [x, y] = [middle(below[reader]), below[reader].offsetTop];
      setPaths(above.map((word) => {
        const end = word.offsetTop + word.offsetHeight;
        return `M${x} ${y}C${x} ${(y + end) / 2} ${middle(word)} ${(y + end) / 2} ${
          middle(word)
        } ${end}`;
      }));
    });
  }, [source, reader]);
  return (
    <div ref={box} class="between">
      <svg aria-hidden="true" stroke={fill}>
        {paths.map((path, at) =>
          weights[first + at] >= FAINT &&
          <path key={at} d={path} stroke-width={0.75 + 6 * weights[first + at]} />
        )}
      </svg>
      <small>Source</small>
      {source}
      {target}
      <small>Target. Threads under {FAINT} are left out.</small>
    </div>
  );
}
