// Before the first paint, so that the other theme never flashes.
document.documentElement.dataset.theme =
  matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark";
try {
  const chosen = localStorage.getItem("exploded.theme");
  if (chosen) document.documentElement.dataset.theme = chosen;
} catch {
  // Site data is blocked, or this is a sandboxed frame.
}
