"""The comparison and "Build your own", against the API."""

import re
from typing import Any

import pytest
from playwright.sync_api import Locator, Page, expect

from browser.accessibility import serious_findings
from browser.screen import addressed, settle, visit
from browser.servers import api

ODD_DESIGN = (
    "design?width=90&heads=6&kv_heads=1&head_width=20&gated=true&tied=false&blocks=1"
    "&encoder_blocks=3&arrangement=sandwich"
)


def described(server: str, id: str) -> Any:
    return api(server, id if id.startswith("design") else f"models/{id}")


def evaluate(formula: str, **names: int) -> int:
    python = re.sub(r"[\s,]", "", re.sub("[×·]", "*", formula))
    return eval(python, {"__builtins__": {}}, names)


def compare(page: Page, server: str, *ids: str, **fields: str) -> None:
    visit(page, server, sheet="compare", compare=",".join(ids), flat="on", **fields)
    expect(page.locator(".column-heading")).to_have_count(len(ids))
    settle(page)


def design(page: Page, server: str, model: str) -> Locator:
    visit(page, server, sheet="design", model=model, flat="on")
    return page.locator(".design-sheet")


def total(page: Page, count: str = "parameters") -> Locator:
    return page.locator(f".totals [data-count={count}] td").last


def differing(page: Page) -> list[str]:
    entries = page.locator(".findings [data-differs=true]")
    return entries.evaluate_all("entries => entries.map((entry) => entry.dataset.topic)")


def test_every_formula_gives_the_servers_count(page: Page, server: str) -> None:
    ids = [model["id"] for model in api(server, "models")["models"]] + [ODD_DESIGN]
    for start in range(0, len(ids), 5):
        group = ids[start - 1 :][:6] if start else ids[:5]
        compare(page, server, *group, aspect="counts")
        expect(page.get_by_label("Model 1")).to_have_value(group[0])
        rows = page.locator("tr[data-count]").evaluate_all("""rows => rows.map((row) => [
            row.dataset.count,
            [...row.querySelectorAll("td")].map((cell) => [".symbols", ".numbers", "b"]
                .map((part) => cell.querySelector(part)?.textContent ?? "0")),
        ])""")
        for column, id in enumerate(group):
            model = described(server, id)
            spec, counts = model["spec"], model["counts"]
            tables = sum(
                p["parameters"]
                for p in model["parts"]
                if p["op"].startswith(("embed", "relative_bias")) or p["step"] == "ln_embed"
            )
            blocks = spec["blocks"] * counts["block_parameters"]
            blocks += spec["encoder_blocks"] * counts["encoder_block_parameters"]
            counts |= {"input": tables, "output": counts["parameters"] - tables - blocks}
            counts["flops_across"] = counts["flops_per_context_token"] * (
                spec["encoder_blocks"] > 0
            )
            sizes = "width blocks encoder_blocks heads kv_heads head_width units vocabulary context"
            names = dict(zip("dNEHKhMVC", map(spec.get, sizes.split()), strict=True))
            names |= counts | {"bytes": 4, "B": spec["buckets"] and spec["buckets"]["count"]}
            axes = ["expert", "choice", "token_type", "label", "position"]
            names |= zip("XkSLC", map(model["sizes"].get, axes), strict=True)
            names |= {"b": 1, "T": spec["context"], "W": next(filter(None, spec["windows"]), 0)}
            names |= {
                "block": counts["block_parameters"],
                "encoder": counts["encoder_block_parameters"],
                "attention": counts["attention_parameters"],
                "cross": counts["cross_attention_parameters"],
                "MLP": counts["mlp_parameters"],
            }
            listed = {key for key in counts if counts[key]} - {"mlp_share", "number_type"}
            listed -= {"context_length", "batch_size", "active_parameters"}
            assert listed <= set(dict(rows))
            for key, cells in rows:
                values = [evaluate(text, **names) for text in cells[column]]
                assert values == [counts[key]] * 3, (id, key)


def test_experts_encoders_and_a_cache_in_bfloat16(page: Page, server: str) -> None:
    compare(page, server, "mistral-7b", "mixtral-8x7b")
    assert differing(page) == ["mask", "experts"]
    compare(page, server, "bert", "distilbert-sst2")
    assert differing(page) == ["embedding", "task", "tying"]
    compare(page, server, "llama-3.2-1b", "llama-3-8b", "smollm3-3b", "olmo-2-1b")
    assert differing(page) == ["positions", "wiring", "attention", "scaling", "tying"]
    compare(page, server, "bert", "roberta")
    assert differing(page) == ["constants"]
    expect(page.locator(".finding dd").last).to_contain_text("first position: 2")

    compare(page, server, "llama-3-8b", "mistral-7b", "bert", aspect="counts")
    page.get_by_label("Number type").select_option("bfloat16")
    for label, text in ("Context", "8,192"), ("Batch", "2"):
        page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")
    caches = page.locator("[data-count=kv_cache_bytes] td :is(.total b, .none)")
    expect(caches).to_have_text([f"{2**31:,}", f"{2**30:,}", "None"])
    page.reload()
    expect(caches).to_have_text([f"{2**31:,}", f"{2**30:,}", "None"])


def test_it_marks_what_differs_and_says_what_that_buys(page: Page, server: str) -> None:
    compare(page, server, "gpt2", "smollm2-135m")
    assert differing(page) == ["positions", "norm", "attention", "mlp", "biases"]
    gpt2, llama = page.locator(".block-drawing").all()
    for drawing in (gpt2, llama):
        assert sorted(drawing.locator(".mark").all_text_contents()) == list("12345")
    expect(gpt2.locator("[data-row$=rotation] .absent")).to_have_count(1)
    expect(llama.locator("[data-row$=positions] .absent")).to_have_count(1)
    expect(llama.locator(".fan .query")).to_have_count(9)
    expect(llama.locator(".fan rect")).to_have_count(3)

    # From the published sizes: 768 wide with 1,024 positions, and 30 blocks of 9 heads of 64.
    figures = page.locator(".finding dd")
    expect(figures).to_contain_text([f"{1024 * 768:,} parameters", "32 pairs"])
    llama.locator("[data-row$=weighing]").click()
    shared, unshared = (30 * 2 * heads * 64 * 4 // 1024 for heads in (3, 9))
    expect(figures.last).to_contain_text(re.compile(rf"{shared}\sKiB.*{unshared}\sKiB without"))
    page.locator(".findings [data-topic=tying] button").click()
    expect(figures).to_contain_text([f"Saves {50257 * 768:,}", f"Saves {49152 * 576:,}"])

    page.get_by_label("Model 2").select_option("gpt2-xl")
    expect(page.locator(".verdict")).to_contain_text("the same choices")
    expect(page.locator(".block-drawing .mark")).to_have_count(0)


def test_rarer_designs_are_drawn_and_named_as_they_are(page: Page, server: str) -> None:
    ids = ["transformer-2017", "gemma-2-2b", "pythia-70m", "qwen2.5-0.5b", "t5-small"]
    compare(page, server, *ids, "packed-block")
    for topic, names in {
        "positions": "Sine waves / Rotary / Rotary, in part / Relative bias / None",
        "wiring": "Post-norm / Sandwich / Parallel / Pre-norm",
        "mask": "Causal / Window in some blocks / None",
        "scaling": "Divided / Divided, capped / Undivided",
        "towers": "Encoder-decoder / Decoder only / A block alone",
        "biases": re.compile("Q, K and V only"),
    }.items():
        expect(page.locator(f".findings [data-topic={topic}] .choices")).to_have_text(names)
    drawings = page.locator(".block-drawing").all()
    for drawing in drawings:
        marks = sorted(map(int, drawing.locator(".mark").all_text_contents()))
        assert marks == list(range(1, 13))

    def having(selector: str) -> list[bool]:
        return [drawing.locator(selector).count() > 0 for drawing in drawings]

    assert having("[data-row='attention.norm'] .front") == [False] + [True] * 5
    assert having("[data-row='attention.after'] .front") == [True] * 2 + [False] * 4
    assert having(".bypass") == [False, False, True, False, False, False]
    assert having("[data-row^=cross_attention] .front") == [True, False, False, False, True, False]
    assert having(".tie") == [True, True, False, True, True, False]
    levels = "rows => rows.map((row) => row.querySelector('rect').getAttribute('y'))"
    assert len({tuple(each.locator("[data-row]").evaluate_all(levels)) for each in drawings}) == 1


def test_the_address_holds_the_comparison(page: Page, server: str) -> None:
    compare(page, server, "gpt2", "llama-3.2-1b")
    page.get_by_role("button", name="Add a model").click()
    page.get_by_role("button", name="GPT-3 175B").click()
    page.get_by_role("button", name="Remove GPT-2 small").click()
    page.locator(".findings [data-topic=norm] button").click()
    page.wait_for_url(re.compile("topic=norm"))
    assert addressed(page)["compare"] == "llama-3.2-1b,gpt3"
    page.reload()
    expect(page.locator(".findings .key")).to_contain_text("GPT-3 175B: Never published")
    expect(page.locator(".finding dt b")).to_have_text(["RMSNorm", "LayerNorm"])
    page.get_by_role("button", name="Open Llama 3.2 1B").click()
    expect(page.locator(".app")).to_have_attribute("data-model", "llama-3.2-1b")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_an_unknown_model_is_refused_in_its_own_column(
    page: Page, server: str, console_errors: list[str]
) -> None:
    compare(page, server, "<b>nothing", "gpt2")
    expect(page.locator(".column-heading").first.get_by_role("alert")).to_contain_text("<b>nothing")
    expect(page.locator(".block-drawing")).to_have_count(1)
    expect(page.locator(".verdict")).to_contain_text("Nothing to compare")
    expect(page.locator(".findings")).not_to_contain_text("=")
    assert len(console_errors) == 1 and "404" in console_errors.pop()


def test_no_numbers_stand_under_another_name_while_the_server_is_away(
    page: Page, server: str, console_errors: list[str]
) -> None:
    compare(page, server, "gpt2", "gpt2-medium", aspect="counts")
    page.route("**/api/models/*", lambda route: route.abort())
    page.get_by_label("Model 2").select_option("gpt2-xl")
    expect(page.locator(".column-heading").last).to_contain_text("The server is away")
    totals = page.locator("[data-count=parameters] .total b")
    expect(totals).to_have_text(["124,439,808"])
    page.get_by_role("button", name="Design", exact=True).click()
    expect(page.locator(".verdict")).to_have_text("Waiting for the server.")
    page.get_by_role("button", name="Counts").click()
    page.unroute("**/api/models/*")
    expect(totals).to_have_text(["124,439,808", "1,557,611,200"])
    assert all("ERR_FAILED" in error for error in console_errors)
    console_errors.clear()


def test_arrow_keys_add_no_model(page: Page, server: str) -> None:
    compare(page, server, "gpt2", "tiny")
    page.get_by_role("button", name="Add a model").focus()
    for key in ["ArrowDown", "ArrowDown", "Enter", "ArrowDown", "Escape", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".model-menu .choice").first).to_be_visible()
    expect(page.locator(".column-heading")).to_have_count(2)
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".column-heading")).to_have_count(3)
    expect(page.get_by_label("Model 3")).to_have_value("textbook")


def test_edit_changes_a_designs_own_column(page: Page, server: str) -> None:
    ids = ["design?blocks=1", "gpt2", "design?blocks=2"]
    compare(page, server, *ids, aspect="counts", **{"from": "llama-3-8b"})
    page.get_by_role("button", name="Edit Your own 1").click()
    sheet = page.locator(".design-sheet")
    expect(sheet.get_by_label("Blocks", exact=True)).to_have_value("1")
    sheet.get_by_label("Blocks", exact=True).fill("3")
    # GPT-2 small has 12 blocks of 7,087,872.
    of = {blocks: f"{124_439_808 + (blocks - 12) * 7_087_872:,}" for blocks in range(13)}
    expect(sheet.locator("[data-count=parameters] td")).to_have_text([of[1], of[3]])
    expect(sheet.locator("thead th").nth(1)).to_have_text("Before")
    page.wait_for_url(re.compile("blocks%3D3"))
    page.reload()
    sheet.get_by_label("Blocks", exact=True).fill("4")
    sheet.get_by_role("button", name="Change its column").click()
    totals = page.locator(".counts-table [data-count=parameters] .total b")
    expect(totals).to_have_text([of[4], of[12], of[2]])

    page.get_by_role("button", name="Build your own").click()
    sheet.get_by_label("Blocks", exact=True).fill("5")
    sheet.get_by_role("button", name="Add to the comparison").click()
    expect(totals).to_have_text([of[4], of[12], of[2], of[5]])


def test_a_size_is_read_as_typed_or_refused(page: Page, server: str) -> None:
    sheet = design(page, server, "gpt2")
    vocabulary = sheet.get_by_label("Vocabulary", exact=True)
    vocabulary.clear()
    vocabulary.press_sequentially("50k")
    expect(total(page)).to_have_text(f"{124_439_808 - 257 * 768:,}")
    vocabulary.blur()
    expect(vocabulary).to_have_value("50000")
    vocabulary.fill("1.5")
    expect(sheet.get_by_role("alert")).to_contain_text("Vocabulary takes a whole number")
    expect(vocabulary).to_have_value("1.5")

    vocabulary.clear()
    sheet.get_by_label("Blocks", exact=True).fill("13")
    expect(total(page)).to_have_text(f"{124_439_808 + 7_087_872:,}")
    expect(vocabulary).to_have_attribute("placeholder", "50257")
    expect(sheet.get_by_role("alert")).to_have_text("")


def test_every_preset_can_start_a_design(page: Page, server: str) -> None:
    sheet = design(page, server, "tiny")
    for id in ["tiny", "gpt2-xl", "transformer-2017", "llama-3-8b"]:
        model = described(server, id)
        sheet.get_by_label("Start from").select_option(id)
        expect(page.locator(".app")).to_have_attribute("data-model", id)
        sheet.get_by_label("Blocks", exact=True).fill(str(model["spec"]["blocks"] + 1))
        counts = model["counts"]
        both = [counts["parameters"], counts["parameters"] + counts["block_parameters"]]
        expect(sheet.locator("[data-count=parameters] td")).to_have_text([f"{n:,}" for n in both])


def test_a_design_follows_its_choices_into_the_comparison(page: Page, server: str) -> None:
    sheet = design(page, server, "gpt2-medium")
    sheet.get_by_label("K/V heads", exact=True).fill("2")
    sheet.get_by_label("Positions").select_option("rotary")
    for name in ["RMSNorm", "Gated", "Without", "Its own"]:
        sheet.get_by_role("button", name=name).click()
    choices = "positions=rotary&norm=rms&gated=true&bias=false&tied=false"
    counts = api(server, f"design?width=1024&blocks=24&heads=16&kv_heads=2&{choices}")["counts"]
    expect(total(page)).to_have_text(f"{counts['parameters']:,}")
    expect(page.locator(".stage")).to_contain_text(f"{counts['block_parameters']:,}")

    page.wait_for_url(re.compile("tied%3Dfalse"))
    page.reload()
    expect(sheet.get_by_label("K/V heads", exact=True)).to_have_value("2")
    expect(sheet.locator("thead th").nth(1)).to_have_text("GPT-2 medium")
    sheet.get_by_role("button", name="Add to the comparison").click()
    expect(page.locator(".block-drawing").nth(2).locator(".fan rect")).to_have_count(2)
    page.get_by_role("button", name="Edit Your own").click()
    expect(total(page)).to_have_text(f"{counts['parameters']:,}")


def test_a_refused_design_says_why_and_keeps_the_last(
    page: Page, server: str, console_errors: list[str]
) -> None:
    sheet = design(page, server, "design?width=768")
    sheet.get_by_label("Width", exact=True).fill("770")
    expect(sheet.get_by_role("alert")).to_contain_text("770 does not split evenly over 12 heads")
    expect(total(page)).to_have_text("124,439,808")
    sheet.get_by_label("Heads", exact=True).fill("10")
    parameters = api(server, "design?width=770&heads=10")["counts"]["parameters"]
    expect(total(page)).to_have_text(f"{parameters:,}")
    expect(sheet.get_by_role("alert")).to_have_text("")
    assert len(console_errors) == 1 and "status of 4" in console_errors.pop()


def test_no_slider_ends_at_a_refused_design(page: Page, server: str) -> None:
    sheet = design(page, server, "design?blocks=1&width=1024&heads=16&kv_heads=8&positions=rotary")
    for name, key, value in [
        ("Heads", "Home", "8"),
        ("Heads", "ArrowLeft", "8"),
        ("K/V heads", "Home", "1"),
        ("Width", "Home", "64"),
        ("Heads", "End", "32"),
    ]:
        sheet.get_by_label(f"{name} slider", exact=True).press(key)
        expect(sheet.get_by_label(name, exact=True)).to_have_value(value)
        field = name.lower().replace("k/v ", "kv_")
        accepted = re.compile(rf"[?&]{field}={value}&")
        expect(page.locator(".app")).to_have_attribute("data-model", accepted)


def test_both_work_from_the_keyboard(page: Page, server: str) -> None:
    visit(page, server, model="llama-3.2-1b", flat="on")
    opener = page.get_by_role("button", name="Compare", exact=True)
    opener.press("Enter")
    expect(page.get_by_role("dialog")).to_be_focused()
    for key in ["ArrowUp", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".counts-table")).to_be_visible()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    assert "block" not in addressed(page)

    opener = page.get_by_role("button", name="More", exact=True)
    opener.press("Enter")
    page.get_by_role("button", name="Build your own").press("Enter")
    expect(page.locator(".design-sheet")).to_be_focused()
    for key in ["Tab", "Tab", "Tab", "ArrowRight"]:
        page.keyboard.press(key)
    expect(page.get_by_label("Width", exact=True)).to_have_value("3072")
    expect(page.locator(".app")).to_have_attribute("data-model", re.compile("width=3072"))
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_every_difference_fits_a_projector(page: Page, server: str) -> None:
    page.set_viewport_size({"width": 1280, "height": 720})
    compare(page, server, "gpt2", "llama-3-8b")
    assert len(differing(page)) == 6
    scrolls = "(box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth"
    for button in page.locator(".findings button").all():
        button.click()
        assert not page.locator(".findings").evaluate(scrolls), button.inner_text()
    assert not page.locator(".drawings").evaluate(scrolls)
    page.get_by_role("button", name="Counts").click()
    assert not page.locator(".counts-table").evaluate(scrolls)


@pytest.mark.parametrize(("width", "theme"), [(390, "light"), (2560, "dark")])
def test_both_fit_the_window_and_pass_axe(page: Page, server: str, width: int, theme: Any) -> None:
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(color_scheme=theme)
    for sheet, aspect in [("compare", "design"), ("compare", "counts"), ("design", "design")]:
        visit(page, server, sheet=sheet, aspect=aspect, model="design?blocks=2", flat="on")
        panel = page.locator(f".{sheet}-sheet")
        expect(panel.get_by_role("button", name="Close")).to_be_in_viewport()
        assert panel.evaluate("(panel) => panel.scrollWidth") <= width
        settle(page)
        assert serious_findings(page, f".{sheet}-sheet") == []


def test_a_part_of_an_unknown_role_is_a_difference_and_is_counted(page: Page, routed: str) -> None:
    compare(page, routed, "gpt2", "local/routed")
    assert differing(page) == ["part:mlp.ballot", "part:mlp.weighed"]
    lacking, having = page.locator("[data-row$=ballot]").all()
    expect(lacking).to_have_text("no ballot1")
    expect(having.locator(".label-name")).to_have_text("Ballot")
    page.locator("[data-row$=weighed]").last.click()
    page.wait_for_url(re.compile("topic=part"))
    page.reload()
    expect(page.locator(".findings [aria-expanded=true]")).to_contain_text("Weighed units")
    page.get_by_role("button", name="Counts").click()
    # 3 voters and 64 units, on a width of 16.
    mlp = page.locator("[data-count=mlp_parameters] td").last
    expect(mlp.locator(".symbols")).to_contain_text("voter·d")
    expect(mlp.locator("b")).to_have_text(f"{3 * 16 + 2 * 64 * 16 + 64 + 16:,}")
