/** A drawing as a file, which carries the typeface with it and needs nothing else. */

import type { ModelDescription } from "../../api/types.ts";
import { saveSvgText } from "../../basics/save.ts";

export const SVG = "http://www.w3.org/2000/svg";

export const rules = () => [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);

export const serialised = (node: Node) => new XMLSerializer().serializeToString(node);

export const fileStem = ({ id }: ModelDescription) => id.split("?")[0].replace(/[^\w.-]/g, "-");

async function embedded({ style, parentStyleSheet }: CSSFontFaceRule): Promise<string> {
  const [, path] = style.getPropertyValue("src").match(/url\("(.+?)"\)/)!;
  const file = await fetch(new URL(path, parentStyleSheet!.href ?? undefined));
  const bytes = new Uint8Array(await file.arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const weight = style.getPropertyValue("font-weight");
  return `@font-face{font-family:Inter;font-weight:${weight};src:url(data:font/woff2;base64,${data})}`;
}

export async function styleElement(more = ""): Promise<SVGStyleElement> {
  const faces = rules().filter((rule) => rule instanceof CSSFontFaceRule)
    .filter(({ style }) => style.getPropertyValue("font-family").includes("Inter"));
  const textContent = more + (await Promise.all(faces.map(embedded))).join("");
  return Object.assign(document.createElementNS(SVG, "style"), { textContent });
}

export async function savePaper(stem: string): Promise<void> {
  const paper = document.querySelector(".stage-paper")!.cloneNode(true) as SVGElement;
  paper.prepend(await styleElement());
  saveSvgText(stem, serialised(paper));
}
