/** Prints what the page keeps of each view that it loads: `ask_views.ts < LINKS`. */

import { readLesson } from "../../static/src/selection/lesson/views.ts";

const links: string[] = await new Response(Deno.stdin.readable).json();
const kept = (link: string) => readLesson(JSON.stringify({ views: [{ link }] }), "").views[0].link;
console.log(JSON.stringify(links.map(kept)));
