/** The API's bodies. `scripts/api-types` generates schema.d.ts from the server. */

import type { components } from "./schema.d.ts";

export type Schemas = components["schemas"];

export type BlockEvent = Schemas["BlockEvent"];
export type Candidate = Schemas["Candidate"];
export type Counts = Schemas["Counts"];
export type Generation = Schemas["Generation"];
export type Health = Schemas["Health"];
export type ModelDescription = Schemas["ModelDescription"];
export type Label = Schemas["Label"];
export type Models = Schemas["Models"];
export type ModelSummary = Schemas["ModelSummary"];
export type PartDescription = Schemas["PartDescription"];
export type Problem = Schemas["Problem"];
export type Recipe = Schemas["Recipe"];
export type RunSummary = Schemas["RunSummary"];
export type Spec = Schemas["Spec"];
export type StackDescription = Schemas["StackDescription"];
export type SweepRecipe = Schemas["SweepRecipe"];
export type SweepResult = Schemas["SweepResult"];
export type Token = Schemas["Token"];
export type TokenEvent = Schemas["TokenEvent"];

export interface View {
  title: string;
  note: string;
  /** What follows `#` in the page's address. */
  link: string;
}

export interface Lesson {
  title: string;
  views: View[];
}
