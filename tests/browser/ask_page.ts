/** Prints the run and the sweep of each link: `ask_page.ts < {models, links}`. */

import { catalogue } from "../../static/src/selection/catalogue.ts";
import { readLink } from "../../static/src/selection/linked.ts";
import { recipe } from "../../static/src/selection/run.ts";
import { wanted } from "../../static/src/selection/sweeps/state.ts";

const { models, links } = await new Response(Deno.stdin.readable).json();
globalThis.fetch = () => Promise.resolve(Response.json({ default: models[0].id, models }));
await new Promise((resolve) => catalogue.subscribe((listing) => listing && resolve(listing)));

console.log(JSON.stringify(links.map((link: string) => {
  readLink(new URLSearchParams(link));
  return [recipe.value, wanted.value];
})));
// The page would go on asking for those runs.
Deno.exit();
