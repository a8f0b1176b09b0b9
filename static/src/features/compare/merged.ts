/** The items of several lists, once each, in an order that every list agrees with if one exists. */
export function merged(lists: string[][]): string[] {
  const left = lists.filter(({ length }) => length);
  if (!left.length) return [];
  const heads = left.map(([head]) => head);
  const next = heads.find((head) => left.every((list) => list.indexOf(head) <= 0)) ?? heads[0];
  return [next, ...merged(left.map((list) => list.filter((item) => item !== next)))];
}
