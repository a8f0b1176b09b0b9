// Passes software WebGL off as a graphics card, unless a test sets `inSoftware`. The page then draws
// each frame once, as it does for most people.
const { getParameter } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.getParameter = function (name) {
  const value = getParameter.call(this, name);
  return !globalThis.inSoftware && /swiftshader/i.test(value) ? "A card" : value;
};
