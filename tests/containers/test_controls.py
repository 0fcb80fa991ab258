"""Actions work on the controls that apps really use, and say so when they don't take."""

import re
from datetime import datetime

import pytest
from support import FIXTURES, click, wait

REPORTED = r"\[(\w+) (.*?)\]"
VALUES = {"list": "Bowl", "search": "Pot", "slider": "73", "switch": "true", "date": "2031-02-03"}


def do(action, selector, **more):
    return {"action": action, "selector": selector, **more}


def fill(selector, text):
    return do("fill", selector, text=text)


def setting(name):
    if name == "switch":
        return do("check", "#switch")
    is_list = name in ("list", "search")
    return (
        do("select", f"#{name}", value=VALUES[name]) if is_list else fill(f"#{name}", VALUES[name])
    )


def failures(evidence):
    return [(step.step, step.detail) for step in evidence.trace if step.outcome != "done"]


def reported(evidence):
    return dict(re.findall(REPORTED, evidence.last_dom))


@pytest.fixture
def library(evaluate):
    async def library(name, script, **settings):
        opening = {"action": "goto", "url": f"/?{name}"}
        start = datetime(2030, 11, 5)
        return await evaluate(
            FIXTURES / "controls", [opening, *script], clock_start=start, **settings
        )

    return library


async def test_each_librarys_controls_take_their_values(library):
    controls = {
        "radix": ["list", "slider", "switch", "date"],
        "mui": [*VALUES],
        "ant": [*VALUES],
        "headless": ["list", "search", "switch"],
    }
    script, ends = [], {}
    for name, some in controls.items():
        script += [{"action": "goto", "url": f"/?{name}"}, *map(setting, some)]
        ends[name] = len(script) + 1
    evidence = await library("headless", script)
    assert failures(evidence) == []
    for name, some in controls.items():
        dom = evidence.folder.read(f"dom/{evidence.trace[ends[name]].state}.txt").decode()
        assert dict(re.findall(REPORTED, dom)) == {one: VALUES[one] for one in some}, name


async def test_each_pop_up_of_one_form_is_read_back_by_itself(library):
    dates = {"date": "2030-11-20", "until": "2030-12-03"}
    fields = [*(fill(f"#{name}", day) for name, day in dates.items()), setting("list")]
    stuck = [do("select", "#stuck", value="Pot"), do("select", "#list", value="Pot")]
    evidence = await library(
        "radix", [{"action": "fill_form", "fields": f} for f in (fields, stuck)]
    )
    assert failures(evidence) == [(3, "#stuck still shows 'Cup'")]
    assert reported(evidence) == {**dates, "list": "Pot"}


async def test_thumbs_codes_and_editors_in_real_time_and_a_list_that_ignores_its_choice(library):
    script = [fill("[role=slider]", "70"), fill("#otp", "482913"), fill(".cm-content", "f(a)")]
    script += [
        setting("list"),
        do("select", "#list", value="Mug"),
        do("select", "#stuck", value="Pot"),
    ]
    evidence = await library("radix", script, real_time=True)
    assert reported(evidence) == {"slider": "70", "otp": "482913", "code": "f(a)", "list": "Bowl"}
    assert failures(evidence) == [
        (6, "#list has no option 'Mug'; it has 'Cup', 'Bowl', 'Pot'"),
        (7, "#stuck still shows 'Cup'"),
    ]


@pytest.mark.parametrize("real_time", [False, True])
async def test_drags_work_with_dnd_kit_and_hello_pangea(library, real_time):
    pairs = {"#Wash": "#Stack", "#card": "#van", "#c": "#a"}
    script = [do("drag", one, to=other) for one, other in pairs.items()]
    evidence = await library("drags", script, real_time=real_time)
    assert failures(evidence) == []
    assert reported(evidence) == {"chores": "Dry,Fold,Stack,Wash", "parcel": "van", "rows": "c,a,b"}


async def test_the_explorer_drags_too(evaluate):
    page = """<ul><li aria-roledescription=sortable>One<li aria-roledescription=sortable>Two</ul><script>
    function dropped() {} let from; onpointerdown = (e) => (from = e.target);
    onpointerup = (e) => e.target !== from && dropped()</script>"""
    evidence = await evaluate({"index.html": page}, None, steps=4)
    assert "drag" in [step.action.action for step in evidence.trace]
    assert evidence.calls["dropped"]


@pytest.mark.parametrize("real_time", [False, True])
async def test_a_chart_is_pictured_when_it_has_finished_growing(evaluate, real_time):
    script = [wait(2500), click("#again"), wait(2500)]
    evidence = await evaluate(FIXTURES / "controls", script, real_time=real_time)
    pictures = [evidence.folder.read(step.screenshot) for step in evidence.trace]
    assert evidence.last_dom.count("recharts-sector") == 3
    assert [pictures[0] == pictures[1], pictures[2] == pictures[3]] == [True, True]


async def test_a_code_goes_into_boxes_that_advance_by_themselves_or_do_not(evaluate):
    boxes = '<input maxlength=1 style="width:30px">' * 6
    page = f"""<div id=a>{boxes}</div><div id=b>{boxes}</div><p id=out></p><script>
    a.oninput = (e) => e.target.nextSibling?.focus();
    const code = (row) => [...row.children].map((box) => box.value).join("");
    oninput = () => out.textContent = `[a ${{code(a)}}][b ${{code(b)}}]`</script>"""
    evidence = await evaluate(
        {"index.html": page}, [fill("#a input", "482913"), fill("#b", "123456")]
    )
    assert failures(evidence) == []
    assert reported(evidence) == {"a": "482913", "b": "123456"}


async def test_editors_take_text(evaluate):
    cdn = "https://cdn.jsdelivr.net/npm"
    page = f"""<p id=out></p><div id=rich></div><div id=five></div><div id=monaco style="height:150px"></div>
    <div id=plain contenteditable>old</div>
    <link rel=stylesheet href={cdn}/quill@2.0.3/dist/quill.snow.css><script src={cdn}/quill@2.0.3/dist/quill.js></script>
    <link rel=stylesheet href={cdn}/codemirror@5.65.16/lib/codemirror.css><script src={cdn}/codemirror@5.65.16/lib/codemirror.js></script>
    <script src={cdn}/monaco-editor@0.44.0/min/vs/loader.js></script><script>
    const quill = new Quill("#rich", {{modules: {{toolbar: false}}}}), mirror = CodeMirror(five, {{value: "old", lineNumbers: true}});
    let editor; const holder = monaco;
    require.config({{paths: {{vs: "{cdn}/monaco-editor@0.44.0/min/vs"}}}});
    require(["vs/editor/editor.main"], (api) => editor = api.editor.create(holder, {{value: "old"}}));
    setInterval(() => out.textContent = `[rich ${{quill.getText().trim()}}][five ${{mirror.getValue()}}][monaco ${{editor?.getValue()}}][plain ${{plain.innerText}}]`, 100)
    </script>"""
    script = [
        fill("#rich", "hello"),
        fill(".ql-editor", "hello there"),
        fill(".CodeMirror", "let a"),
    ]
    script += [
        fill(".CodeMirror textarea", "let b"),
        fill("#monaco", "f({a: 1})"),
        fill("#plain", "new"),
    ]
    evidence = await evaluate({"index.html": page}, script)
    assert failures(evidence) == []
    assert reported(evidence) == {
        "rich": "hello there",
        "five": "let b",
        "monaco": "f({a: 1})",
        "plain": "new",
    }


async def test_paste_gives_a_text_or_what_the_app_copied(evaluate):
    page = """<button onclick="navigator.clipboard.writeText('copied')">Copy</button><p id=out></p>
    <input onpaste="out.textContent += `[${event.isTrusted} ${event.clipboardData.getData('text')}]`">"""
    script = [do("paste", "input", text="given"), click("button"), do("paste", "input")]
    evidence = await evaluate({"index.html": page}, script)
    assert "[true given][true copied]" in evidence.last_dom


async def test_a_value_that_did_not_take_is_never_done(evaluate):
    page = """<input id=short maxlength=3><input id=wipes oninput="this.value=''"><input id=n type=number>
    <input id=box type=checkbox onclick="return false"><select id=s onchange="this.value='A'"><option>A<option>B</select>
    <input id=mask oninput="this.value=this.value.replace(/(\\d{3})(\\d+)/, '($1) $2')">
    <button id=slow role=switch aria-checked=false onclick="setTimeout(() => this.ariaChecked = true, 300)">Slow</button>"""
    script = [fill("#short", "abcdef"), fill("#wipes", "a"), fill("#n", "ten"), do("check", "#box")]
    script += [do("select", "#s", value="B"), fill("#mask", "5551234"), do("check", "#slow")]
    evidence = await evaluate({"index.html": page}, script)
    assert [step.was_refused for step in evidence.trace[1:]] == [True] * 5 + [False] * 2
    assert evidence.trace[1].detail == "#short holds 'abc' instead"


async def test_a_control_that_leads_to_another_page_has_taken_its_value(evaluate):
    boxes = '<input maxlength=1 style="width:30px">' * 4
    page = f"""<form><select name=s onchange="form.submit()"><option>A<option>B</select>
    <input type=checkbox name=children onchange="form.submit()"></form>
    <div id=code oninput="this.lastChild.value && this.remove()">{boxes}</div>"""
    script = [do("select", "select", value="B"), do("check", "form input"), fill("#code", "1234")]
    evidence = await evaluate({"index.html": page}, script)
    assert failures(evidence) == []
    assert evidence.trace[2].url.endswith("children=on")
