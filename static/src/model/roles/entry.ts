/** What the table of roles says of a role, and of a topic. */

import type { ModelDescription, PartDescription, Spec } from "../../api/types.ts";

/** The part that is put into words. */
export interface Subject {
  model: ModelDescription;
  spec: Spec;
  part: PartDescription;
  /** The roles of its step and its sub-layer. */
  step: string;
  sublayer?: string;
  /** It belongs to cross-attention. */
  cross: boolean;
}

export type Text<T = string> = T | ((subject: Subject) => T);

export const said = <T>(text: Text<T>, subject: Subject) =>
  text instanceof Function ? text(subject) : text;

export type Names = [title: string, noun: string];

/** A title that is left out is the description's own. */
export interface Role {
  /** Left out, it is that of the part's sub-layer. */
  topic?: Topic;
  title?: Text<string | false>;
  sentence: Text;
  /** In the notation of `Formula`. */
  formula: Text<string[]>;
  /** The title of one cell. */
  cell?: Text<string | false>;
  /** What a cell is called in a trace's formula. */
  noun: Text;
  /** How a cell comes about, where there is more to say than its op does. */
  comes?: Text<string | false>;
  /** Step by step, where its topic's steps do not hold for it. */
  how?: Text<string[]>;
  /** Of its matrix or table. */
  weight?: Names;
}

export interface Topic {
  name: string;
  /** The roles that it can open on. */
  opens: string[];
  /** It opens on the last such part, and not the first. */
  opensLast?: boolean;
  /** Knows its parts in other designs, of which a link or the selection has only the name. */
  kin?: RegExp;
  /** Step by step. It needs no weights, so a blueprint has it too. */
  how: Text<string[]>;
}
