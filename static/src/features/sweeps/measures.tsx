import type { ComponentChildren } from "preact";
import { aloneWords } from "../../model/roles/answers.ts";
import { shown } from "../../selection/shown.ts";

/** What a sweep's results are of. */
export const Measures = ({ word, rival }: Record<"word" | "rival", ComponentChildren>) => (
  <>
    Measures the {rival ? "logit" : aloneWords(shown.value!.model)} of {word}
    {rival && <>{" less "}{rival}</>}
  </>
);
