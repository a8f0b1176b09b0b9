/** Prints what a lesson's file answers to each request: `ask_lesson.ts FILE < REQUESTS`. */

import { Archive } from "../../static/src/api/file/archive.ts";

const html = Deno.readTextFileSync(Deno.args[0]);
const blobs = new Map([...html.matchAll(/id="blob-(\w+)">([^<]*)/g)].map((m) => [m[1], m[2]]));

function unpack(name: string) {
  const packed = new Blob([Uint8Array.fromBase64(blobs.get(name)!)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

const archive = new Archive({ ...await new Response(await unpack("index")).json(), unpack });
const answers = [];
for (const address of await new Response(Deno.stdin.readable).json()) {
  const body = (answer: Response) =>
    address.includes("npy") ? answer.bytes().then((bytes) => bytes.toBase64()) : answer.json();
  answers.push(await archive.send(address, {}).then(body, ({ message }) => ({ refused: message })));
}
console.log(JSON.stringify(answers));
