import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { NotHeld } from "../../api/abilities.ts";
import { isFault } from "../../selection/faults.ts";
import { resource } from "../../selection/resource.ts";
import type { Source } from "./sources.ts";

type Loader = Pick<Source, "path" | "load"> & Partial<Source>;
type Loaders = Record<string, Loader>;
type Answer<L> = L extends Loader ? Awaited<ReturnType<L["load"]>> : never;
export type Loaded<S extends Loaders> = { [Name in keyof S]: Answer<S[Name]> };

/** What these very sources hold, or `null` while that is on its way. */
export function useLoaded<S extends Loaders>(sources: S): Loaded<S> | null {
  const answer = useAnswer(sources);
  return answer instanceof NotHeld ? null : answer;
}

/** The same, or why a lesson's file does not have it. */
export function useAnswer<S extends Loaders>(sources: S): Loaded<S> | NotHeld | null {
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
      const data = await Promise.all(entries).then(
        (loaded) => Object.fromEntries(loaded) as Loaded<S>,
        (error) => error instanceof NotHeld || isFault(error) ? error : Promise.reject(error),
      );
      return { key, data };
    }), []).value;
  if (answer?.key !== key) return null;
  if (isFault(answer.data)) throw answer.data; // For the panel's boundary to show.
  return answer.data;
}

/** The value, or while it is missing the last one that there was. */
export function useLatest<T>(value: T): T {
  const latest = useRef(value);
  latest.current = value ?? latest.current;
  return latest.current;
}
