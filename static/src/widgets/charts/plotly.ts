import { backend } from "../../api/backend.ts";
import type { Figure } from "./fill.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Plot extends HTMLElement {
  on(event: "plotly_click", listener: (event: { points: Point[] }) => void): void;
  removeAllListeners(event: "plotly_click"): void;
}

interface Plotly {
  react(element: HTMLElement, figure: Figure & { config: object }): Promise<Plot>;
  toImage(element: HTMLElement, options: object): Promise<string>;
  purge(element: HTMLElement): void;
}

let loading: Promise<Plotly> | undefined;

/** The script is megabytes, so it waits for the first chart. */
export function plotly(): Promise<Plotly> {
  return loading ??= new Promise((resolve, reject) => {
    const loaded = () => resolve((globalThis as unknown as { Plotly: Plotly }).Plotly);
    if (backend.file) return backend.file.add("script", "plotly").then(loaded, reject);
    const script = Object.assign(document.createElement("script"), { src: "/plotly.min.js" });
    script.onload = loaded;
    script.onerror = () => {
      loading = undefined;
      reject(new Error("The charts did not load. Is exploded still running?"));
    };
    document.head.append(script);
  });
}
