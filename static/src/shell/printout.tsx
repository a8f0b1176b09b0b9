import { Flat } from "../features/scene/flat/flat.tsx";
import { subject } from "../features/scene/subject.ts";
import { printing } from "./print.ts";

/** The stage's room in print.css. A browser lays out its sheet before anything can be measured. */
const SIZE = { width: 850, height: 800 };

/** The flat view, which takes the stage's place on paper. */
export function Printout() {
  if (!printing.value || !subject.value) return null;
  return (
    <div class="printout">
      <Flat subject={subject.value} size={SIZE} />
    </div>
  );
}
