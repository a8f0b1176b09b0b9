/** The centre of the page: the chosen block, taken apart. */
export function Stage() {
  return <section class="stage" aria-label="The block, taken apart" />;
}
