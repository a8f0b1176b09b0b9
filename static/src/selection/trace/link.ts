/** How a link holds a walk. */

import type { Cell } from "../../model/cells.ts";
import { type Codec, wholes } from "../linked.ts";

/** `blocks.9.mlp_out*13,481 blocks.9.mlp.post*13,840` */
export const cells: Codec<Cell[]> = {
  parse(text) {
    const parsed = text.split(" ").map((step) => {
      const [name, index = ""] = step.split("*");
      return { name, index: wholes.parse(index)! };
    });
    return parsed.every(({ index }) => index) ? parsed : undefined;
  },
  format: (path) => path.map(({ name, index }) => `${name}*${index}`).join(" "),
};
