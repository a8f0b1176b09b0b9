/** Menus beside their buttons, for Safari before 26 and Firefox before 147. */

const GAP = 6;

/** On the roomier side of its button, and inside the window whatever its size turns out to be. */
function place(menu: HTMLElement): void {
  const button = document.querySelector(`[popovertarget="${menu.id}"]`)!;
  const { top, bottom, left, right } = button.getBoundingClientRect();
  const [above, below] = [top, innerHeight - bottom];
  const start = left < innerWidth / 2 ? `${Math.round(left)}px` : `${Math.round(right)}px - 100%`;
  Object.assign(menu.style, {
    inset: below > above ? `${bottom}px auto auto 0` : `auto auto ${innerHeight - top}px 0`,
    margin: `${GAP}px 0`,
    maxHeight: `${Math.max(above, below) - 2 * GAP}px`,
    translate: `clamp(${GAP}px, ${start}, 100vw - 100% - ${GAP}px)`,
  });
}

export function anchorMenus(): void {
  if (CSS.supports("position-area: top")) return;
  addEventListener("beforetoggle", ({ target, newState }) => {
    if (newState === "open") place(target as HTMLElement);
  }, { capture: true });
  addEventListener("resize", () => {
    document.querySelectorAll<HTMLElement>(":popover-open").forEach(place);
  });
}
