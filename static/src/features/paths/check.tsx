/** The most helpful threads, cut together. */

import type { Picture } from "../../selection/paths/picture.ts";
import { checked } from "../../selection/paths/sentences.ts";
import { pairWords } from "../../selection/paths/words.ts";
import { Icon } from "../../widgets/controls/icon.tsx";
import { Section } from "../../widgets/section.tsx";
import { Said } from "./said.tsx";

export function Checked({ drawn }: { drawn: Picture }) {
  const { answer, second } = drawn;
  if (!answer.check) return null;
  const [word, rival] = pairWords(answer);
  const gaps = [answer.value, answer.check.value];
  const reach = Math.max(...gaps.map((gap) => Math.abs(gap ?? NaN)));
  const labels = ["As it is", `With ${answer.check.threads.length} ${second ? "patched" : "cut"}`];
  return (
    <Section
      name="paths-check"
      title={
        <>
          <Icon name="check" />Checked by {second ? "patching" : "cutting"}
        </>
      }
      lesson={<Said>{checked(drawn)}</Said>}
    >
      {rival !== null && reach > 0 && (
        <div class="gaps" aria-hidden="true">
          {gaps.map((gap, at) => (
            <p key={at} data-sign={gap! < 0 ? -1 : 1}>
              <span>{labels[at]}</span>
              <span>
                <i style={{ "--share": Math.abs(gap!) / reach }} />
                <b>{gap! < 0 ? rival : word}</b>
              </span>
            </p>
          ))}
        </div>
      )}
    </Section>
  );
}
