import type { ComponentChild } from "preact";

const ATOM = /√\{[^}]*\}|\S+/g;

function typeset(atom: string): ComponentChild {
  if (atom.startsWith("√{")) {
    // Without a mathematics font on the machine, <msqrt> draws no sign at all.
    return (
      <mrow class="root">
        <mtext>√</mtext>
        {atom.slice(2, -1).match(ATOM)!.map(typeset)}
      </mrow>
    );
  }
  const [, base, script, small] = atom.match(/^(.+?)([_^])(.+)$/) ?? [];
  if (script) {
    const Script = script === "^" ? "msup" : "msub";
    return (
      <Script>
        {typeset(base)}
        <mtext>{small}</mtext>
      </Script>
    );
  }
  if (/^\d/.test(atom)) return <mn>{atom}</mn>;
  if (/^[()[\]]$/.test(atom)) {
    return <mo lspace="0.08em" rspace="0.08em">{atom}</mo>;
  }
  if (!/^\p{L}/u.test(atom)) return <mo lspace="0.25em" rspace="0.25em">{atom}</mo>;
  return <mi mathvariant="normal" class={atom.length === 1 ? "symbol" : undefined}>{atom}</mi>;
}

/** Sets atoms, parted by spaces, as MathML. `K^T`, `W_3×4` and `√{ x + 1 }` do what they suggest. */
export function Formula({ lines }: { lines: string[] }) {
  return (
    <div class="formula">
      {lines.map((line) => <math key={line}>{line.match(ATOM)!.map(typeset)}</math>)}
    </div>
  );
}
