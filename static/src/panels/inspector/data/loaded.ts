import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { resource } from "../../../state/resource.ts";
import type { Source } from "./sources.ts";

type Loader = Pick<Source, "path" | "load"> & Partial<Source>;
export type Loaders = Record<string, Loader>;
export type Loaded<S extends Loaders> = { [Name in keyof S]: Awaited<ReturnType<S[Name]["load"]>> };

/** What these very sources hold, or `null` while that is on its way. */
export function useLoaded<S extends Loaders>(sources: S): Loaded<S> | null {
  const key = JSON.stringify(Object.values(sources).map(({ path, recipe }) => [path, recipe]));
  const wanted = useSignal({ key, sources });
  useLayoutEffect(() => {
    if (wanted.peek().key !== key) wanted.value = { key, sources };
  }, [key]);
  const answer = useMemo(() =>
    resource(async (abort) => {
      const { key, sources } = wanted.value;
      const entries = Object.entries(sources)
        .map(async ([name, { load }]) => [name, await load(abort)]);
      return { key, data: Object.fromEntries(await Promise.all(entries)) as Loaded<S> };
    }), []).value;
  return answer?.key === key ? answer.data : null;
}
