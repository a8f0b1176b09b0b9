import { useLayoutEffect, useRef } from "preact/hooks";

/** For a scrolling list: keeps its pressed button in view, and focused if the focus is inside. */
export function useSelectedInView(...changes: unknown[]) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const selected = list.current?.querySelector<HTMLElement>("[aria-pressed=true]");
    selected?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (list.current?.contains(document.activeElement)) selected?.focus();
  }, changes);
  return list;
}

/** Makes a button one of such a list, which Tab enters at the pressed one. */
export function choice(selected: boolean, onClick: () => void) {
  return { "aria-pressed": selected, tabIndex: selected ? 0 : -1, onClick };
}
