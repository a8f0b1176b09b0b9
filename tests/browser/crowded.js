/** The words in focus that are off the stage, under the locator, or over one another. */
() => {
  const frame = document.querySelector(".focus").getBoundingClientRect();
  const locator = document.querySelector(".focus-locator").getBoundingClientRect();

  /** Points along the middle of its letters. Its box in the window is far taller, since it slants. */
  function spine(text) {
    const { x, y, width, height } = text.getBBox();
    const at = (share) => new DOMPoint(x + width * share, y + height / 2);
    return [0.02, 0.25, 0.5, 0.75, 0.98].map((share) =>
      at(share).matrixTransform(text.getScreenCTM())
    );
  }

  const within = (box, { x, y }) =>
    x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
  const covers = (text, point) =>
    within(text.getBBox(), point.matrixTransform(text.getScreenCTM().inverse()));
  const texts = [...document.querySelectorAll(".focus-act text")].filter((own) => own.textContent);
  return texts.filter((text) =>
    /NaN|undefined/.test(text.textContent) ||
    spine(text).some((point) =>
      !within(frame, point) || within(locator, point) ||
      texts.some((other) => other !== text && covers(other, point))
    )
  ).map(({ textContent }) => textContent);
};
