// Before the first paint, so that the other theme never flashes.
document.documentElement.dataset.theme = localStorage.getItem("exploded.theme") ??
  (matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark");
