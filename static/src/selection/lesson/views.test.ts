import { equal, throws } from "node:assert/strict";
import { readLesson } from "./views.ts";

Deno.test("a loaded link keeps its view's fields, and never an access token", () => {
  const kept = {
    "model=tiny&prompt=I write C# daily": "model=tiny&prompt=I write C# daily",
    "http://127.0.0.1:8765/?token=SECRET#prompt=C#": "prompt=C#",
    "localhost:8765/?token=SECRET": "",
    "token=SECRET#model=tiny": "model=tiny",
    "model=tiny&token=SECRET&block=1": "model=tiny&block=1",
  };
  for (const [link, fields] of Object.entries(kept)) {
    equal(readLesson(JSON.stringify({ views: [{ link }] }), "").views[0].link, fields);
  }
});

Deno.test("a mistake in the JSON is named with its line", () => {
  throws(() => readLesson('{"views": [\n{"link": ""}\n{"link": ""}]}', "a.json"), /line 3/);
});
