"""The report's flame graphs and plots of families. The slow tests use them in a browser."""

import base64
import json
import re
from xml.etree import ElementTree

import pytest

from bchost import results
from bchost.results import lines
from bchost.views.report import family_plots, flames, html
from records import case, counted, record
from stack_records import Program

MARKUP = "</script <img src=x"
STACKS = {"main": 100, "main|parse": 200, "main|parse|malloc": 400, "main|print|malloc": 299,
          f"main|print|{MARKUP}": 1}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program"), ["main", "parse", "print", MARKUP],
                   ["malloc"])


@pytest.fixture
def folder(program, tmp_path):
    return program.save(tmp_path / "run", program.case("a", STACKS, loads={"main|print": 7}),
                        case("without"), program.case("b", {"main" + "|parse" * 2000: 5}))


def graphs(folder):
    page = html.render(results.load(folder, None))
    return page, [*map(json.loads, re.findall(r'application/json">(.*?)</script', page))]


def test_each_case_with_stacks_has_a_graph_for_each_event(folder):
    page, (instructions, loads, deep) = graphs(folder)
    names = [instructions["names"][frame] for frame in instructions["frames"]]
    assert [*zip(names, instructions["depths"], instructions["widths"])] == [
        ("all", 0, 1000), ("main", 1, 1000), ("parse", 2, 600), ("malloc", 3, 400),
        ("print", 2, 300), ("malloc", 3, 299), (MARKUP, 3, 1)]
    assert (loads["unit"], loads["widths"]) == ("loads", [7, 7, 7])
    assert max(deep["depths"]) == 2001 and "<img" not in page


def test_a_full_page_keeps_the_first_event_of_each_case_and_says_so(folder, monkeypatch):
    monkeypatch.setattr(flames, "MOST_BOXES", 100)
    page, drawn = graphs(folder)
    assert [each["unit"] for each in drawn] == ["instructions"] * 2 and "no room for" in page


def test_without_the_program_the_page_says_why_it_has_no_graphs(folder):
    (folder / "program.elf").unlink()
    page, _ = graphs(folder)
    assert "No flame graphs: the program of build" in page and "script" not in page


def test_a_case_of_very_many_functions_has_a_graph_and_no_listing(program, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "MOST_FUNCTIONS", 3)
    listed = program.case("a", STACKS)
    listed["code"] |= {"start": program.addresses["main"], "stop": program.addresses["parse"]}
    page, drawn = graphs(program.save(tmp_path, listed))
    assert drawn and "4 functions ran" in page


def plotted(*cases):
    (run,) = lines.parse(record(*cases), "test")
    drawn, _ = family_plots.of_job(run, run.cases)
    return {plot.caption: set(ElementTree.fromstring(base64.b64decode(
        plot.url.partition(",")[2])).itertext()) for plot in drawn}


def test_a_family_is_plotted_against_its_arguments_and_with_its_fit():
    notes = {"family": "BM_sort/7", "family_index": "0", "complexity": "auto"}
    plots = plotted(*(case(f"BM_sort/7/{kind}/size:{n}/iterations:{n}/real_time",
                           {"ns": counted(3.0 * n * n, source="timed")}, notes=notes,
                           reported={"complexity_n": n}) for n in (8, 64, 4096) for kind in (1, 2)))
    assert {"size", "4K", "ns range(0)=1 (timed)", "ns range(0)=2 (timed)"} \
        <= plots.pop("BM_sort/7: ns per operation")
    assert {"N", "measured", "3 N^2, RMS error 0%"} <= plots.pop("BM_sort/7: complexity")
    assert not plots


def test_families_of_one_name_are_not_taken_for_one_sweep():
    assert not plotted(*(case(f"BM_a/{n}", notes={"family": "BM_a", "family_index": str(n)})
                         for n in range(4)))


@pytest.fixture(scope="module")
def driver():
    import browser  # Only the slow tests have its packages.

    with browser.chromium() as started:
        yield started


class Reader:
    def __init__(self, driver, path, page, width):
        import browser

        path.write_text(page)
        browser.visit(driver, path, width)
        self.driver = driver

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def box(self, name):
        return self.all(f".boxes [title^='{name}:']")[0]

    def share(self, name):
        return round(self.box(name).rect["width"] / self.all(".boxes")[0].rect["width"], 2)

    def status(self):
        return self.all(".status")[0].text


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_a_graph_is_zoomed_and_searched_in_a_browser(driver, folder, tmp_path, width):
    page = Reader(driver, tmp_path / "page.html", graphs(folder)[0], width)
    assert (page.share("parse"), page.share("malloc")) == (0.6, 0.4)
    page.box("parse").click()
    assert (page.share("parse"), page.share("malloc")) == (1, 0.67)
    assert page.status() == "parse: 600 instructions, 60.0% of all"
    page.all(".reset")[0].click()
    search = page.all("input")[0]
    search.send_keys("MALL")
    assert "2 places: 699 instructions, 69.9%" in page.all(".found")[0].text
    assert len(page.all(".match")) == 2
    search.clear()
    search.send_keys("img\n")  # Too narrow to be drawn, until it is zoomed into.
    assert page.box(MARKUP).text == MARKUP and not page.all("img")
    page.all("option")[1].click()
    assert page.status() == "all: 7 loads, 100.0% of all"
    before = page.all(".boxes")[0].rect["width"]
    page.all(".flames summary")[1].click()
    driver.implicitly_wait(30)
    (too_deep,) = page.all(".flames + .flames .rest")
    driver.implicitly_wait(0)
    # The page now scrolls. Another width would draw every graph again, and take the focus away.
    assert page.all(".boxes")[0].rect["width"] == before
    driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", too_deep)
    too_deep.click()
    assert len(page.all(".flames + .flames .caller")) == 12
    assert driver.execute_script("return document.documentElement.scrollWidth") <= width
    assert driver.get_log("browser") == []


@pytest.mark.slow
def test_a_differential_graph_shows_what_grew_and_what_is_gone(driver, program, barecycle,
                                                               tmp_path):
    sides = (program.save(tmp_path / name, program.case("k", stacks)) for name, stacks in (
        ("old", {"main|parse": 100, "main|print": 100}), ("new", {"main|parse": 300})))
    done = barecycle("compare", *sides, "--format", "html")
    page = Reader(driver, tmp_path / "page.html", done.stdout, 1280)
    assert done.returncode == 1 and (page.share("parse"), page.share("print")) == (0.75, 0.25)
    for name, is_red in ("parse", True), ("print", False):
        colour = page.box(name).value_of_css_property("background-color")
        red, _, blue, _ = map(int, re.findall(r"\d+", colour))
        assert (red > blue) == is_red
    page.box("print").click()
    assert page.status() == "print: 100 to 0 instructions, -100 (gone)"
