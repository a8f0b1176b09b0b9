/** An explanation's terms, gathered into the sums and products that its formula has. */

import type { ModelDescription, Schemas } from "../../api/types.ts";
import { ACTIVATIONS } from "../../model/activations.ts";
import { nounOf } from "../../model/roles/words.ts";

type Term = Schemas["Term"];

/** Terms with the same operands, at different places. */
export interface Group {
  factors: Term["factors"];
  /** With the place of each among all the terms. */
  terms: (Term & { place: number })[];
}

export function grouped(terms: Term[]): Group[] {
  const groups: Group[] = [];
  const names = ({ factors }: Pick<Term, "factors">) => factors.map(({ name }) => name).join();
  terms.forEach((term, place) => {
    const last = groups.at(-1);
    const joins = last &&
      (!term.factors.length || term.sources.length && names(last) === names(term));
    if (!joins) groups.push({ factors: term.factors, terms: [] });
    groups.at(-1)!.terms.push({ ...term, place });
  });
  return groups;
}

export const sign = ({ divides }: { divides: boolean }) => (divides ? "÷" : "×");

const FUNCTIONS: Record<string, string> = { ...ACTIVATIONS, sqrt: "√" };

export interface Applied {
  name: string;
  written: string;
  /** Of a soft cap. */
  cap?: number;
  /** A factor on the function's result. */
  by?: number;
}

/** What a formula does to its total, such as `exp`, and how that is written. */
export function applied(formula: string): Applied | null {
  const [, cap] = formula.match(/^(\S+) \* tanh\(/) ?? [];
  if (cap) return { name: "cap", written: "cap", cap: Number(cap) };
  const [, by, name] = formula.match(/^(?:(\S+) \* )?(\w+)\(total\)$/) ?? [];
  const times = by ? `${Number(Number(by).toPrecision(4))}\u00a0×\u00a0` : "";
  return name ? { name, by: Number(by ?? 1), written: times + (FUNCTIONS[name] ?? name) } : null;
}

/** `GELU( Σ input × weight + bias )` */
export function inWords(model: ModelDescription, formula: string, groups: Group[]): string {
  const sum = groups.map(({ factors, terms }) =>
    (terms.length > 1 ? "Σ\u00a0" : "") +
    factors.map((factor, at) => (at ? `\u00a0${sign(factor)}\u00a0` : "") + nounOf(model, factor))
      .join("")
  ).join(" + ").replaceAll("+ −", "−\u00a0");
  const outer = applied(formula);
  if (outer?.cap) {
    return `${outer.cap}\u00a0×\u00a0tanh(\u00a0${sum}\u00a0÷\u00a0${outer.cap}\u00a0)`;
  }
  return outer ? `${outer.written}(\u00a0${sum}\u00a0)` : sum;
}
