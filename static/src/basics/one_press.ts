/** For a button that moves, goes or changes its job when it is pressed. */

const MOUSE = ["mousedown", "click", "dblclick"] as const;

/** The rest of this double click does nothing, whatever has come to lie under the pointer. */
export function asOnePress(): void {
  const over = new AbortController();
  function swallow(event: MouseEvent) {
    if (event.detail === 1) over.abort();
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  }
  for (const type of MOUSE) addEventListener(type, swallow, { capture: true, signal: over.signal });
}
