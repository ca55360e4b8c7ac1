"""The pages in a real Chromium. `visitor` fails a test on any console error or outside request."""

# ruff: noqa: F811

import csv
import io
import itertools
import re

import pytest
from playwright.sync_api import expect

from pipeline.batch import Options, run_batch
from pipeline.batch.summary import summarise
from pipeline.cachex.board import gamelog
from pipeline.cachex.runs import job as tournament
from pipeline.dive.players.settings import DiveSettings
from pipeline.dive.runs import replay
from pipeline.dive.runs.job import DiveJob
from pipeline.report import write_report
from pipeline.report.viewer import export_viewer
from tests.browser import chromium, page, visitor  # noqa: F401
from tests.pipeline.report.made_runs import STEAL_AND_CAPTURE, ZIGGURAT, cachex_run, dive_run, hex_run

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp; $\\frac{$ {{7*7}} 漢"

# The smallest text in any chart as it appears on screen, and any text that leaves its card.
MEASURE = """() => {
    const texts = [...document.querySelectorAll(".chart text")];
    const size = (text) => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a;
    const spills = (text) => {
        const [own, card] = [text, text.closest(".card")].map((each) => each.getBoundingClientRect());
        return own.left < card.left || own.right > card.right;
    };
    return {
        width: document.documentElement.scrollWidth,
        font: Math.min(99, ...texts.map(size)),
        spilt: texts.filter(spills).map((text) => text.textContent),
    };
}"""


def visit(page, path):
    """Open a page, check that it asks for nothing more and fits both widths, and return its text."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect(page.locator("#viewer[aria-busy=true]")).to_have_count(0, timeout=60_000)
    for viewport in (PHONE, DESKTOP):
        page.set_viewport_size(viewport)
        found = page.evaluate(MEASURE)
        assert (found["width"], found["spilt"]) == (viewport["width"], [])
        assert found["font"] >= 9.5
    assert requests == [path.as_uri()]
    text = " ".join(page.locator("header, main").evaluate_all("all => all.map(e => e.textContent).join(' ')").split())
    assert not re.search(r"\b(nan|inf|undefined|NaN)\b", text)
    return text


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    options = Options(out=tmp_path_factory.mktemp("dive") / "run", jobs=1, command=("run-dive", "-n", "300"))
    return run_batch(DiveJob(DiveSettings.of("classic"), seed=4242, ngames=300), options)


def test_a_dive_report_shows_the_summary_and_plays_the_best_games(page, played, tmp_path):
    text, summary = visit(page, write_report(played.path, tmp_path / "a.html")), summarise(played)
    assert "Median{value:,.0f}{low:,.0f} to {high:,.0f}".format(**summary["median"]) in text
    origin = page.locator("#origin").inner_text()
    assert all(fact in origin for fact in ("run-dive -n 300", "4242", played.manifest.version))
    assert played.manifest.hardware[0] in origin
    assert "Unfinished" not in text
    expect(page.locator(".chart")).to_have_count(4)

    ranked = played.read(["game", "score"]).sort_by([("score", "descending")]).to_pylist()
    expect(page.locator(".watch")).to_have_count(10)
    page.locator(".watch").nth(3).click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press("End")
    expect(page.locator(".score")).to_have_text(f"{ranked[3]['score']:,}")
    page.get_by_label("Game", exact=True).select_option(index=0)
    expect(page.locator(".score")).to_have_text("0")
    page.get_by_label("Last position").click()
    expect(page.locator(".score")).to_have_text(f"{ranked[0]['score']:,}")


def test_the_dive_viewer_draws_pythons_positions_under_every_control(page, played, tmp_path):
    export_viewer("dive", played.path, game=7, out=tmp_path / "a.html")
    page.clock.install(time=0)
    visit(page, tmp_path / "a.html")
    page.clock.pause_at(3600)
    frames = list(replay.load(played.path, 7).frames())

    def shows(move):
        position = frames[move].position
        assert page.locator(".count").inner_text() == f"{move} / {len(frames) - 1}"
        assert page.locator(".tile b").all_text_contents() == [str(tile or "") for tile in position.board]
        assert page.locator(".seed b").all_text_contents() == list(map(str, position.seeds))
        assert page.locator(".score").inner_text() == f"{position.score:,}"

    last = len(frames) - 1
    for key, move in [("ArrowLeft", 0), ("ArrowRight", 1), ("Shift+ArrowRight", 11), ("End", last), ("Home", 0)]:
        page.keyboard.press(key)
        shows(move)
    page.get_by_label("Position in the game").fill("30")
    page.keyboard.press("ArrowRight")
    shows(31)
    page.get_by_label("Step back").click()
    page.keyboard.press("Space")
    page.clock.run_for(1100)
    shows(35)
    page.keyboard.press("+")
    page.clock.run_for(1050)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(1000)
    shows(45)
    page.get_by_label("Speed").select_option("100")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(10 * last)
    shows(last)
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    # A tile has a band for each of its primes, and a prime has one colour.
    images = page.locator(".tile").evaluate_all("all => all.map(tile => tile.style.backgroundImage)")
    colours = {}
    for tile, image in zip(frames[last].position.board, images, strict=True):
        primes = [p for p in range(2, tile + 1) if tile % p == 0 and all(p % d for d in range(2, p))]
        for prime, colour in zip(primes, dict.fromkeys(re.findall(r"rgb\(.*?\)", image)), strict=True):
            assert colours.setdefault(prime, colour) == colour
    assert len(set(colours.values())) == len(colours) > 1

    box = page.locator(".curve").bounding_box()
    page.locator(".curve").click(position={"x": box["width"] * 20 / last, "y": 10})
    shows(20)


def test_the_cachex_viewer_shows_the_steal_a_capture_and_the_chain(page, tmp_path):
    record = gamelog.Record(4, "", "", STEAL_AND_CAPTURE, "red", "connection")
    (tmp_path / "game.log").write_text("\n".join(gamelog.log_lines(record)))
    export_viewer("cachex", tmp_path / "game.log", game=None, out=tmp_path / "a.html")
    visit(page, tmp_path / "a.html")

    def cells(kind):
        return page.locator(".table .cell").evaluate_all(
            "(all, k) => all.flatMap((c, i) => c.matches(k) ? i : [])", kind
        )

    page.locator(".turns li").nth(1).click()
    assert (cells(".stolen.was-red"), cells(".blue.placed"), cells(".red")) == ([1], [4], [])
    expect(page.locator(".turn")).to_have_text("Blue steals, to (1, 0)")
    page.locator(".turns li").nth(6).click()
    assert (cells(".captured.was-blue"), cells(".blue"), cells(".chain")) == ([1, 4], [7], [])
    page.keyboard.press("End")
    assert {0, 4, 8, 12} <= set(cells(".chain")) <= set(cells(".red"))
    expect(page.locator(".turn")).to_have_text("Red wins by connecting")
    bottom, top = (page.locator(".table .cell").nth(cell).bounding_box() for cell in (0, 12))
    assert top["y"] < bottom["y"] and top["x"] > bottom["x"]


def test_a_tournament_with_a_crashing_agent_keeps_its_text_as_text(page, cli, tmp_path):
    (tmp_path / "crash.py").write_text(f"class Player:\n def __init__(self, *_): raise ValueError({MARKUP!a})")
    (tmp_path / "broken.py").write_text(f"raise ImportError({MARKUP!a})")
    name = "=1+1<b>$\\frac{$漢"
    agents = ["greedy", "random", f"{tmp_path / 'crash.py'},name={name}", str(tmp_path / "broken.py")]
    job = tournament.Tournament(agents, tournament.TournamentSettings(sizes=(5,), games=4), seed=1)
    run = run_batch(job, Options(out=tmp_path / "<i>cup", jobs=1))
    text = visit(page, write_report(run.path))
    assert "broken.py did not play in <i>cup" in text
    expect(page.locator(".forfeit summary")).to_have_text(f"{name} crash 8 games")
    expect(page.locator(".forfeit pre").first).to_contain_text(MARKUP)
    assert name in page.locator("#ratings .chart text").all_text_contents()
    page.locator(".forfeit a").first.click()
    expect(page.locator(".message")).to_contain_text(MARKUP)
    expect(page.locator(".players")).to_contain_text(name)
    assert page.locator("img, i, bdi b").count() == 0
    rows = list(csv.DictReader(io.StringIO(cli("hexdive", "summary", run.path, "--csv").stdout)))
    assert (rows[2]["agent"], rows[2]["forfeits"]) == (f"'{name}", "8")
    assert MARKUP in rows[2]["note"]


def test_the_crosstable_and_first_moves_put_each_figure_in_its_place(page, tmp_path):
    games = [("weak", "strong", "blue", {"actions": [1, 4 + game]}) for game in range(3)]
    games += [("weak", "strong", "red", {"actions": [1, -1]}), ("strong", "weak", "red", {"actions": [14, 0]})]
    visit(page, write_report(cachex_run(tmp_path / "a", ["weak", "strong"], games).path))
    cells = page.locator("#crosstable td[style]")
    assert cells.evaluate_all("all => all.map(cell => cell.firstChild.data)") == ["80", "20"]
    won, lost = cells.evaluate_all("all => all.map(cell => getComputedStyle(cell).backgroundColor)")
    assert won != lost
    assert page.locator("#colours td[style]").all_text_contents() == ["100", "75", "25", "0"]
    assert page.locator(".openings g text").all_text_contents() == ["25", "100"]
    assert re.fullmatch(
        r"\(0, 1\): 25.0% of 4 games .*, 1 stolen", page.locator(".openings title").first.text_content()
    )


def test_a_class_of_agents_with_long_names_fits(page, tmp_path):
    names = [f"WWW-the-team-with-the-longest-name-{number}" for number in range(64)]
    run = cachex_run(tmp_path / "a", names, [(*pair, "red") for pair in itertools.pairwise(names)])
    assert "These are the best 60 of 64." in visit(page, write_report(run.path))
    expect(page.locator(".standings tbody tr")).to_have_count(64)


def test_every_diagram_is_drawn_and_can_be_filtered_without_javascript(visitor, tmp_path):
    proved = {"diagram": ZIGGURAT, "title": MARKUP + "\x1b", "proof": "proofs/1.proof", "empty": 8, "cpu_s": 0.25}
    proved["used_cells"] = [[1, 1], [1, 2], [2, 0]]
    run = hex_run(
        tmp_path / "a", [proved, {"verdict": "invalid", "move": [1, 0]}, {"verdict": "unknown", "gave_up": "time"}]
    )
    text = visit(visitor.page(color_scheme="dark"), write_report(run.path))
    assert f"{MARKUP}\\x1bvalid" in text
    assert "250 ms, 3 steps, 1.50 kB" in text
    assert "Uses 3 of 8 empty cells." in text
    assert "Blue wins with 1,0." in text
    assert "It ran out of time." in text
    plain = visitor.page(java_script_enabled=False)
    plain.goto((run.path / "report.html").as_uri())
    outlines = [
        plain.locator(f".diagram.valid .{kind}").get_attribute("d").split("M")[1:] for kind in ("blank", "used")
    ]
    assert len(outlines[0]) == 9
    assert outlines[1] == [outlines[0][place] for place in (2, 3, 5)]
    plain.get_by_label("Invalid").check()
    assert [card.is_visible() for card in plain.locator(".diagram").all()] == [False, True, False]


def duel(path, wins, names=("a", "b")):
    return cachex_run(path, list(names), [(*names, "red" if game < wins else "blue") for game in range(60)])


def timed(path, seconds):
    return hex_run(path, [{"diagram": f"A{'   .' * cells}   V", "cpu_s": time} for cells, time in enumerate(seconds)])


@pytest.mark.parametrize(
    ("make", "values", "sentences"),
    [
        (
            dive_run,
            [range(900, 920), range(1800, 1820), range(901, 921), [5], []],
            [
                "B 1 typically scores higher than A 0, and the difference is more than chance.",
                "between C 2 and A 0 could be chance.",
                "too few games to tell whether D 3 differs",
            ],
        ),
        (duel, [20, 50, 22], ["In B 1, a scores higher, b scores lower than in A 0", "C 2 and A 0 could be chance."]),
        (
            timed,
            [[4, 8, 12], [1, 2, 3.1], [5, 7, 12], []],
            ["B 1 is faster than A 0, and the difference is more than chance.", "C 2 and A 0 could be chance."],
        ),
    ],
    ids=["dive", "cachex", "hex"],
)
def test_a_comparison_says_whether_it_is_more_than_chance(page, tmp_path, make, values, sentences):
    runs = [make(tmp_path / str(place), value).path for place, value in enumerate(values)]
    text = visit(page, write_report(runs, tmp_path / "a.html"))
    assert [sentence for sentence in sentences if sentence not in text] == []


@pytest.mark.parametrize(
    ("make", "one"),
    [
        (lambda path, rows: dive_run(path, rows, cpu_s=0.0), 0),
        (lambda path, rows: cachex_run(path, ["a", "b", "idle"], rows), ("a", "b", "draw", {"actions": []})),
        (hex_run, {"cpu_s": 0.0}),
    ],
    ids=["dive", "cachex", "hex"],
)
def test_a_run_of_none_or_one(visitor, tmp_path, make, one):
    text = visit(visitor.page(), write_report(make(tmp_path / "none", []).path))
    assert "Unfinished. none has 0 of 1" in text
    assert "nothing to chart" in text
    text = visit(visitor.page(), write_report(make(tmp_path / "one", [one]).path))
    assert re.search(r"one 1 (game|diagram)\b", text)
    assert "nothing to chart" not in text
