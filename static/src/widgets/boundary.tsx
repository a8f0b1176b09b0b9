/** Keeps an error in one panel's code from taking the rest of the page with it. */

import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { Message } from "./controls/message.tsx";
import { describeFault } from "../selection/faults.ts";
import { writeLink } from "../selection/linked.ts";

interface Props {
  /** Such as "The inspector". */
  name: string;
  /** The panel's own class, which gives its place. Without one, the message floats. */
  place?: string;
  /** For a panel whose way out is inside it. */
  close?: () => void;
  children: ComponentChildren;
}

function Fault(
  { name, place = "floating", close, children, error, reset }:
    & Props
    & { error: unknown; reset: () => void },
) {
  // What is selected or shown next may not meet the same mistake.
  const link = String(writeLink());
  const failed = useRef({ link, children }).current;
  useEffect(() => {
    if (link !== failed.link || children !== failed.children) reset();
  });
  return (
    <div class={`fault ${place}`}>
      <div role="alert">
        <p>
          <b>{name} could not be shown.</b> <Message text={describeFault(error)} />
        </p>
        <button type="button" class="button small" onClick={close ?? reset}>
          {close ? "Close" : "Try again"}
        </button>
      </div>
    </div>
  );
}

export function Boundary(props: Props) {
  const [error, reset] = useErrorBoundary((error) => console.error(error));
  return error ? <Fault {...props} error={error} reset={reset} /> : <>{props.children}</>;
}
