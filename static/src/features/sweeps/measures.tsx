import type { ComponentChildren } from "preact";

/** What a sweep's results are of. */
export const Measures = ({ word, rival }: Record<"word" | "rival", ComponentChildren>) => (
  <>
    Measures the {rival ? "logit" : "log-probability"} of {word}
    {rival && <>{" less "}{rival}</>}
  </>
);
