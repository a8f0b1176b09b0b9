import type { JSX } from "preact";

const PATHS = {
  down: "M4.5 6.5 8 10l3.5-3.5",
  right: "M3 8h10M9 4l4 4-4 4",
  up: "M8 13V3M4 7l4-4 4 4",
  lower: "M8 3v10M4 9l4 4 4-4",
  reset: "M3 8a5 5 0 1 0 1.6-3.7L3 6M3 2.5V6h3.5",
  save: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  left: "M13 8H3M7 4 3 8l4 4",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  step: "M3 3.5v9l7-4.5zM13 3.5v9",
  dice:
    "M4.5 2.5h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5.5 5.5h.01M8 8h.01M10.5 10.5h.01",
  settings: "M2.5 5h6m3 0h2M2.5 11h2m3 0h6M10 3v4M6 9v4",
  more: "M2.5 4.5h11M2.5 8h11M2.5 11.5h11",
  check: "M3 8.5 6.5 12 13 4.5",
  off: "M8 2.5V8M4.8 4.6a5 5 0 1 0 6.4 0",
  enlarge: "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9",
  panels: "M2.5 3.5h11v9h-11zM5.5 3.5v9M10.5 3.5v9",
  close: "M4 4l8 8M12 4l-8 8",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

type ButtonProps = { icon: IconName; label: string } & JSX.IntrinsicElements["button"];

export function IconButton({ icon, label, ...rest }: ButtonProps) {
  return (
    <button type="button" class="quiet" aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
