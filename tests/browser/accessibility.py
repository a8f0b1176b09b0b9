"""axe-core's audit of whatever the page shows. Bundling the page installs it."""

from pathlib import Path

from playwright.sync_api import Page

AXE = Path(__file__).resolve().parents[2] / "static/node_modules/axe-core/axe.min.js"


def serious_findings(page: Page, within: str = "html") -> list[str]:
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    audit = "(within) => axe.run(within, {resultTypes: ['violations']})"
    return [
        f"{rule['id']} at {node['target']}: {node['failureSummary']}"
        for rule in page.evaluate(audit, within)["violations"]
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]
