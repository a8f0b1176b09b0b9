/** What an author keeps, and every later release must read. docs/lessons.md describes it. */

import type { Lesson, View } from "../../api/types.ts";
import { onShow } from "./on_show.ts";

export const [FORMAT, VERSION] = ["exploded-lesson", 1];
export const MOST = { views: 100, title: 200, note: 5000 };

export type { Lesson, View };

const IN_PAGE = /<script type="application\/json" id="exploded-lesson">([^<]*)/;

export const written = ({ title, views }: Lesson) => ({
  format: FORMAT,
  version: VERSION,
  title,
  views,
});

/** Where a field's name would stand, it has a path, a port or the like. A prompt may hold `#` too. */
const ADDRESS = /^([^=&\s]*([/?#]|:\d+$)|token=[^&]*#)/;

/** A server's address can hold its access token, which is no part of a view. */
function fieldsOf(link: string): string {
  const text = link.trimStart();
  const fields = ADDRESS.test(text) ? text.replace(/^[^#]*#?/, "") : text;
  return fields.split("&").filter((piece) => !piece.startsWith("token=")).join("&");
}

function parsed(text: string, where: string) {
  const isPage = text.trimStart().startsWith("<");
  try {
    return JSON.parse(isPage ? text.match(IN_PAGE)![1] : text);
  } catch (error) {
    if (isPage || !text.includes("{")) return null;
    throw new Error(`${where} has a mistake to mend. ${(error as Error).message}.`);
  }
}

/** From its JSON, or from an exported page, which is only ever searched as text. */
export function readLesson(text: string, where: string): Lesson {
  const damaged = new Error(
    `${where} is not a lesson, or it is damaged. Choose an HTML file that exploded exported, or a lesson's JSON.`,
  );
  const { format = FORMAT, version = VERSION, title, views } = parsed(text, where) ?? {};
  if (format !== FORMAT || !Number.isInteger(version)) throw damaged;
  if (version > VERSION) {
    throw new Error(
      `${where} is a lesson of format version ${version}, and this exploded reads up to ${VERSION}. Upgrade exploded.`,
    );
  }
  function words(value: unknown, most = Infinity): string {
    if (typeof value !== "string" || [...value].length > most) throw damaged;
    return value;
  }
  if (!Array.isArray(views) || views.length > MOST.views) throw damaged;
  return {
    title: words(title ?? "", MOST.title),
    views: views.map((view) => ({
      title: words(view?.title ?? "", MOST.title),
      note: words(view?.note ?? "", MOST.note),
      link: onShow(fieldsOf(words(view?.link))),
    })),
  };
}
