/** The stage as a file. Each carries the typeface with it, and needs nothing else. */

import { saveFile } from "../../basics/save.ts";
import {
  fileStem,
  rules,
  savePaper,
  serialised,
  styleElement,
  SVG,
} from "../../widgets/diagram/save.ts";
import { freshlyPainted } from "./canvas.tsx";
import { subject } from "./subject.ts";

const PIXELS_PER_POINT = 2;

function stem(): string {
  const { model, block } = subject.value!;
  return `${fileStem(model)}-block-${block}`;
}

export const saveSvg = () => savePaper(stem());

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
