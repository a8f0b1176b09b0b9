"""The whole model's threads, measured, in forward passes. The target at 14 tokens is under 15."""

from statistics import median

from sides import prompt, seconds

import exploded

STORE = "When Mary and John went to the store, John gave a drink to"


def row(model: exploded.Model, ids: list[int], pair: tuple[str, ...], rounds: int) -> str:
    run = model.run(ids)
    run.paths(*pair)  # What other first words give is found once for each model.
    forward = median(seconds(lambda: model.run(ids)) for _ in range(5))
    whole = median(seconds(lambda: run.paths(*pair)) for _ in range(rounds))
    times = f"{forward * 1e3:,.0f} ms | {whole * 1e3:,.0f} ms"
    return f"| {len(ids)} | {times} | {whole / forward:.1f} |"


def main() -> None:
    model = exploded.load("gpt2", "cpu")
    print("| Tokens | A forward pass | Paths | In passes |\n|---|---|---|---|")
    print(row(model, list(model.encode(STORE)), (" Mary", " John"), rounds=5), flush=True)
    for tokens in 50, 500:
        print(row(model, prompt(tokens), (), rounds=1), flush=True)


if __name__ == "__main__":
    main()
