/** SVG shapes that the stylesheet draws, and a file of them that needs no stylesheet. */

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { cssColour } from "../../basics/colour.ts";
import { saveSvgText } from "../../basics/save.ts";

const PAINT = [
  "fill",
  "opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "font-family",
  "font-size",
];

function element(name: string, attributes: Record<string, string | number>): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, `${value}`);
  return made;
}

function standalone(box: Element): string {
  const { left, top, width, height } = box.getBoundingClientRect();
  const root = element("svg", { width, height, viewBox: `${left} ${top} ${width} ${height}` });
  root.append(element("rect", { x: left, y: top, width, height, fill: cssColour("--panel") }));
  for (const shape of box.querySelectorAll<SVGGraphicsElement>("svg > *")) {
    const [copy, style] = [shape.cloneNode(true) as Element, getComputedStyle(shape)];
    const { a, b, c, d, e, f } = shape.getScreenCTM()!;
    copy.removeAttribute("style");
    copy.setAttribute("transform", `matrix(${[a, b, c, d, e, f]})`);
    for (const name of PAINT) copy.setAttribute(name, style.getPropertyValue(name));
    root.append(copy);
  }
  return new XMLSerializer().serializeToString(root);
}

export function Drawing({ name, children }: { name: string; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const save = () => saveSvgText(name, standalone(box.current!));
  return (
    <figure class="chart drawing">
      <div ref={box}>{children}</div>
      <button type="button" class="quiet" onClick={save}>Save SVG</button>
    </figure>
  );
}
