import assert from "node:assert/strict";
import { OPTIONS, subjectOf } from "../../../../tests/specimens.ts";
import { flatSheet } from "./sheet.ts";

Deno.test("at any width, rows and their captions stay apart and on the sheet", () => {
  const blueprint = { ...subjectOf("modern"), recording: null };
  for (const subject of [subjectOf("plain", 1), subjectOf("modern", 200), blueprint]) {
    for (const [width, height] of [[390, 500], [620, 470], [930, 760], [2000, 1300]]) {
      const sheet = flatSheet(subject, OPTIONS, { width, height });
      let floor = 0;
      for (const row of sheet.rows) {
        const { said } = row;
        assert.ok(Math.min(row.y, said.y) > floor && said.x + said.width < sheet.width);
        assert.ok(said.y + said.height < row.y || said.x > row.x + row.width);
        floor = Math.max(row.y + row.height, said.y + said.height);
      }
      assert.ok(floor < sheet.legendY && sheet.width <= width);
    }
  }
});
