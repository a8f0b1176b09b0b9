/** Who answers the page: a server, or a lesson's file. */

import { type Ability, nameOf, NotHeld } from "./abilities.ts";
import { Archive } from "./file/archive.ts";
import { type Contents, lessonFile } from "./file/contents.ts";
import { type Call, sendToServer } from "./server.ts";

export interface Backend {
  /** One attempt, with no waiting. */
  send(path: string, call: Call): Promise<Response>;
  can(ability: Ability): boolean;
  /** Whether it would answer this path under `/api/`, with this query or body. */
  holds(path: string, query?: Record<string, unknown>): boolean;
  /** The lesson that it came with. */
  file?: Contents;
}

const always = () => true;

function fromFile(file: Contents): Backend {
  const { send, has } = new Archive(file);
  return { send, can: () => false, holds: has, file };
}

export const backend: Backend = lessonFile
  ? fromFile(lessonFile)
  : { send: sendToServer, can: always, holds: always };

export const { can } = backend;

/** Why a control is off. `undefined` if it is on. */
export const whyNot = (ability: Ability) =>
  can(ability) ? undefined : new NotHeld(nameOf(ability)).message;

/** A handler, or none, so that its element does not look as if it had one. */
export const ifAble = <T>(ability: Ability, act: T) => can(ability) ? act : undefined;
