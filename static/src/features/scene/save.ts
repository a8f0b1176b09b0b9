/** The stage as a file. Each carries the typeface with it, and needs nothing else. */

import { saveFile, saveSvgText } from "../../basics/save.ts";
import { freshlyPainted } from "./canvas.tsx";
import { subject } from "./subject.ts";

const SVG = "http://www.w3.org/2000/svg";
const PIXELS_PER_POINT = 2;

const rules = () => [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);

const serialised = (node: Node) => new XMLSerializer().serializeToString(node);

function stem(): string {
  const { model, block } = subject.value!;
  return `${model.id.split("?")[0].replace(/[^\w.-]/g, "-")}-block-${block}`;
}

async function embedded({ style, parentStyleSheet }: CSSFontFaceRule): Promise<string> {
  const [, path] = style.getPropertyValue("src").match(/url\("(.+?)"\)/)!;
  const file = await fetch(new URL(path, parentStyleSheet!.href ?? undefined));
  const bytes = new Uint8Array(await file.arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const weight = style.getPropertyValue("font-weight");
  return `@font-face{font-family:Inter;font-weight:${weight};src:url(data:font/woff2;base64,${data})}`;
}

async function styleElement(more = ""): Promise<SVGStyleElement> {
  const faces = rules().filter((rule) => rule instanceof CSSFontFaceRule)
    .filter(({ style }) => style.getPropertyValue("font-family").includes("Inter"));
  const textContent = more + (await Promise.all(faces.map(embedded))).join("");
  return Object.assign(document.createElementNS(SVG, "style"), { textContent });
}

export async function saveSvg(): Promise<void> {
  const paper = document.querySelector(".stage-paper")!.cloneNode(true) as SVGElement;
  paper.prepend(await styleElement());
  saveSvgText(stem(), serialised(paper));
}

/** What lies over the canvas, as an image: a copy of it, with the page's styles, inside an SVG. */
async function overlayOf(stage: HTMLElement): Promise<HTMLImageElement> {
  const [root, frame] = ["svg", "foreignObject"].map((name) => document.createElementNS(SVG, name));
  for (const element of [root, frame]) {
    element.setAttribute("width", `${stage.clientWidth}`);
    element.setAttribute("height", `${stage.clientHeight}`);
  }
  const copy = stage.cloneNode(true) as HTMLElement;
  copy.querySelectorAll("canvas, .stage-tools, .stage-tip").forEach((control) => control.remove());
  copy.style.cssText = "font-family: Inter; font-variant-numeric: tabular-nums; opacity: 1";
  const css = rules().filter((rule) => !(rule instanceof CSSFontFaceRule));
  root.dataset.theme = document.documentElement.dataset.theme;
  frame.append(copy);
  root.append(await styleElement(css.map(({ cssText }) => cssText).join("")), frame);
  const image = new Image();
  // As a blob's address, a foreignObject would taint the canvas that it is drawn on.
  image.src = `data:image/svg+xml,${encodeURIComponent(serialised(root))}`;
  await image.decode();
  return image;
}

export async function savePng(): Promise<void> {
  const stage = document.querySelector<HTMLElement>(".stage")!;
  const canvas = stage.querySelector("canvas")!;
  const overlay = await overlayOf(stage);
  const picture = new OffscreenCanvas(
    overlay.width * PIXELS_PER_POINT,
    overlay.height * PIXELS_PER_POINT,
  );
  const pen = picture.getContext("2d")!;
  pen.scale(PIXELS_PER_POINT, PIXELS_PER_POINT);
  pen.fillStyle = getComputedStyle(stage).getPropertyValue("--stage");
  pen.fillRect(0, 0, overlay.width, overlay.height);
  await freshlyPainted(PIXELS_PER_POINT);
  pen.drawImage(canvas, 0, 0, canvas.clientWidth, canvas.clientHeight);
  pen.drawImage(overlay, 0, 0);
  saveFile(`${stem()}.png`, await picture.convertToBlob());
}
