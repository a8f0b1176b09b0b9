/** From a template, which has the look of a chart and no data, to a plotly figure. */

export interface Figure {
  data: object[];
  layout: object;
}

const isBranch = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Objects are merged by key and lists by place, so the nth trace fills the template's nth. */
export function fill<T>(template: T, values: unknown): T {
  if (!isBranch(template) || !isBranch(values)) return values as T;
  const filled = structuredClone(template) as Record<string, unknown>;
  for (const [key, value] of Object.entries(values)) filled[key] = fill(filled[key], value);
  return filled as T;
}

/** Puts each design token's value in place of its `var(--name)`. */
export function styled<T>(template: T, token: (name: `--${string}`) => string): T {
  return JSON.parse(JSON.stringify(template), (_, value) => {
    const name = typeof value === "string" && value.match(/^var\((--.+)\)$/)?.[1];
    return name ? token(name as `--${string}`) : value;
  });
}

/** Plotly would read tags, entities, `%{…}` and `$…$` in a label. */
export function literal(text: string): string {
  return text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
