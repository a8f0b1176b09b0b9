/** The GET routes' parameters and answers, from the OpenAPI description. */

import type { paths } from "./schema.d.ts";

type Get<Route> = Route extends keyof paths ? NonNullable<paths[Route]["get"]> : never;
type Given<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type Under<Prefix extends string, Route = keyof paths> = Route extends `${Prefix}${infer Rest}`
  ? Rest
  : never;

export type RunRoute = Under<"/api/runs/{id}/">;
export type ModelRoute = Under<"/api/models/{id}/">;
export type ServerRoute = "design" | "activations/{name}";

/** The query's and the path's together, less the id of the run or model. */
export type Options<Route> =
  & Omit<Given<Get<Route>["parameters"]["path"]>, "id">
  & Given<Get<Route>["parameters"]["query"]>;

export type Answer<Route> = Get<Route>["responses"][200]["content"]["application/json"];

/** Fills the route's `{names}`, and puts the other options in its query. */
export function address(route: string, options: object): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(options)) {
    if (route.includes(`{${name}}`)) route = route.replace(`{${name}}`, encodeURIComponent(value));
    else if (value !== undefined && value !== null) query.set(name, String(value));
  }
  // These two are legal in a query, and an index is easier to read with them.
  return route + (query.size ? `?${query}`.replace(/%2C|%3A/g, decodeURIComponent) : "");
}
