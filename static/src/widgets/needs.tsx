import type { ComponentChildren } from "preact";
import type { Ability } from "../api/abilities.ts";
import { can, whyNot } from "../api/backend.ts";

interface Props {
  ability: Ability;
  unless?: boolean;
  children: ComponentChildren;
}

/** Where the back end lacks the ability, the controls in it are off, and say why. */
export function Needs({ ability, unless, children }: Props) {
  if (can(ability) || unless) return <>{children}</>;
  return <fieldset class="engine-only" disabled title={whyNot(ability)}>{children}</fieldset>;
}

/** For the end of a number's tip, where it can be traced. */
export const traceHint = (gesture = "Click") => can("trace") ? `. ${gesture} to trace it` : "";
