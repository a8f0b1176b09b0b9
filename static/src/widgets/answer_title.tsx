import { answerTitle } from "../model/roles/answers.ts";
import type { Live } from "../selection/inspector.ts";
import { Followed } from "./controls/token_text.tsx";

/** Such as "Next token", "What fills the gap" or "Label of “Paris”". */
export function AnswerTitle(
  { shown: { model, run }, position }: { shown: Live; position: number },
) {
  const { title, named } = answerTitle(model, run, position);
  return <>{title}{named && " "}{named && <Followed tokens={run.tokens} position={position} />}</>;
}
