/** Prompts that each show one thing. The browser tests hold each claim to the real models. */

export interface Example {
  title: string;
  prompt: string;
  /** An encoder's second sentence. */
  pair?: string;
  /** What to look for. */
  shows: string;
  /** The role of the part to select, if not the one that the page opens on. */
  role?: string | string[];
  /** It is put to an instruct model in its chat template. */
  chat?: boolean;
  /** The block and head that show it best, in the models where that has been measured. */
  heads?: Record<string, [number, number]>;
}

export const ENGLISH: Example[] = [
  {
    title: "Who is left?",
    prompt: "When Mary and John went to the store, John gave a drink to",
    shows: "A late head fetches the name that was not repeated.",
    role: "pattern",
    heads: { "gpt2": [9, 6], "smollm2-135m": [23, 0], "smollm2-135m-instruct": [24, 4] },
  },
  {
    title: "Copying",
    prompt: "Mr Quillfeather rang the bell. Nobody answered, so Mr Quill",
    shows: "It finishes a rare name by looking at what came next last time.",
    role: "pattern",
    heads: { "gpt2": [5, 5], "smollm2-135m": [18, 6], "smollm2-135m-instruct": [17, 4] },
  },
  {
    title: "Grammar at a distance",
    prompt: "The keys to the cabinet",
    shows: "It says “are”, for the keys, although “cabinet” is nearer.",
    role: "probabilities",
  },
  {
    title: "A sequence",
    prompt: "Monday, Tuesday, Wednesday,",
    shows: "Watch Thursday take the lead on the way up the blocks.",
    role: "stream",
  },
  {
    title: "A fact",
    prompt: "The Eiffel Tower is located in the city of",
    shows: "Paris is not in the prompt: it comes from the parameters.",
    role: ["units", "router"],
  },
  {
    title: "No right answer",
    prompt: "My favourite animal is the",
    shows: "The chances are spread thin, so the seed and temperature matter.",
    role: "probabilities",
  },
  {
    title: "Tokens are not words",
    prompt: "Antidisestablishmentarianism in 東京",
    shows: "A long word takes several tokens, and so can one character.",
    role: "embedding",
  },
];

export const CHAT: Example = {
  title: "A question",
  prompt: "What is the capital of France?",
  shows: "The template adds tokens around it. Press play for the answer.",
  role: "pattern",
  chat: true,
};

/** For T5, whose prompt names its task. */
export const TASKS: Example[] = [
  {
    title: "Word by word",
    prompt: "translate English to German: The house is small.",
    shows: "Press play. The threads move along the source as the German is written.",
  },
  {
    title: "Another order",
    prompt: "translate English to French: The black cat is sleeping.",
    shows: "French puts the colour after the noun, so the decoder has to go back for it.",
  },
  {
    title: "The verb goes last",
    prompt: "translate English to German: I have read the book.",
    shows: "German keeps “read” for the end. T5-small gets that right.",
  },
];

/** For Flan-T5, which was trained on questions, and translates badly when small. */
export const QUESTIONS: Example[] = [
  {
    title: "Finding the answer",
    prompt: "The car is red. The ball is green. What colour is the car?",
    shows: "It answers “red”. Ask about the ball instead.",
  },
  {
    title: "A verdict",
    prompt: "Is this review positive or negative? The food was cold and the waiter was rude.",
    shows: "It answers “negative”. Try a kinder review.",
  },
];

/** For a model that fills gaps. These name no answer, so they hold for any. */
export const gaps = (mask: string): Example[] => [
  {
    title: "The clue comes after",
    prompt: `The ${mask} landed at the airport.`,
    shows: "All that points to the word lies to its right, where a decoder could not look.",
  },
  {
    title: "Choose the gap",
    prompt: "She poured the tea into a cup and drank it.",
    shows: "Click any word to mask it, and again to bring it back.",
  },
  {
    title: "Two sentences",
    prompt: "I left my umbrella at home.",
    pair: `Then it began to ${mask}.`,
    shows: "The threads cross from one sentence to the other.",
  },
];

/** For a classifier. */
export const VERDICTS: Example[] = [
  {
    title: "One word",
    prompt: "The film was wonderful.",
    shows: "Change the last word, and watch the bars.",
  },
  {
    title: "A negation",
    prompt: "The film was not bad at all.",
    shows: "Whole model shows which words the answer rests on.",
  },
];

/** For a model with no head. */
export const READINGS: Example[] = [
  {
    title: "What is “it”?",
    prompt: "The animal did not cross the street because it was too tired.",
    shows: "Follow “it”, and see where each head looks.",
  },
];

export const TINY: Example[] = [
  {
    title: "Copying",
    prompt: "QX7-KZ4 QX7-KZ",
    shows: "Head 0 of block 1 looks at what followed Z last time.",
    role: "pattern",
    heads: { tiny: [1, 0] },
  },
  {
    title: "One step back",
    prompt: "abcdefg",
    shows: "Head 0 of block 0 looks at the byte before. With no repeat, it has no guess.",
    role: "pattern",
    heads: { tiny: [0, 0] },
  },
  {
    title: "Two ways to go on",
    prompt: "ab ac a",
    shows: "Both b and c have followed a, so they share the chances.",
    role: "probabilities",
  },
  {
    title: "Half a character",
    prompt: "né né n",
    shows: "é is two bytes, so it takes two steps to write.",
    role: "embedding",
  },
];
