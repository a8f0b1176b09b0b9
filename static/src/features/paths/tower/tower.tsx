/** Every block at once, with the picture's threads between them. */

import type { Picture } from "../../../selection/paths/picture.ts";

export function Tower({ picture }: { picture: Picture }) {
  return <ol>{picture.path.map(({ number, sentence }) => <li key={number}>{sentence}</li>)}</ol>;
}
