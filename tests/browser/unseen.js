/** What the tour's caption puts in bold, and the stage does not show. */
() => {
  const plain = (text) => text.toLowerCase().replace(/[“”␣]/g, " ").replace(/\s+/g, " ").trim();
  const stage = document.querySelector(".centre, .learn");
  const frame = stage.getBoundingClientRect();

  function isInView(element) {
    const { left, right, top, bottom, height } = element.getBoundingClientRect();
    return element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      height >= 9 && left >= frame.left - 1 && right <= frame.right + 1 && top >= frame.top - 1 &&
      bottom <= Math.min(frame.bottom, innerHeight) + 1;
  }

  const drawn = [];
  const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement } = walker.currentNode;
    if (isInView(parentElement)) drawn.push(` ${plain(parentElement.textContent)} `);
  }
  return [...document.querySelectorAll(".tour-text b")]
    .map(({ textContent }) => plain(textContent))
    .filter((named) => !drawn.some((text) => text.includes(` ${named} `)));
};
