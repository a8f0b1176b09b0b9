import { options } from "preact";
import { fitFields } from "../widgets/controls/field_sizing.ts";

/** Enough for a chain of resources to get from a cached answer to its next request. */
const TURNS = 30;

/**
 * Lets requests leave before the page is rendered, so that the server works meanwhile. Rendering
 * still ends within the same task: a timer would put it a frame behind the canvas.
 */
export function requestBeforeRendering(): void {
  options.debounceRendering = async (render) => {
    for (let turn = 0; turn < TURNS; turn++) await null;
    render();
    fitFields();
  };
}

/** Resolves once the next frame has been drawn. */
export const painted = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
