/** `field-sizing: content`, for Safari before 26.2 and Firefox before 152. */

/** The text that each field was last fitted to. Measuring lays out the page, so it is done rarely. */
let fitted = new WeakMap<HTMLTextAreaElement, string>();

export function fitFields(): void {
  if (CSS.supports("field-sizing: content")) return;
  for (const field of document.querySelectorAll("textarea")) {
    if (fitted.get(field) === field.value || !field.checkVisibility()) continue;
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
    fitted.set(field, field.value);
  }
}

export function refitFields(): void {
  fitted = new WeakMap();
  fitFields();
}
