"""Tags and arcs with no parser, from a teacher's CoNLL-U file or from the lesson's."""

import sys
from importlib.util import find_spec

import pytest
from driving import trainer
from stepgrad.engine.errors import UserError
from stepgrad.engine.features.template import ParsedWord
from stepgrad.engine.features.text.syntax import places
from stepgrad.scenarios import load, load_model, store_parses
from stepgrad.scenarios.resources import parses, stored_parses
from stepgrad.scenarios.runs.replay import check_scenario

needs_spacy = pytest.mark.skipif(
    not (find_spec("spacy") and find_spec(parses.MODEL)), reason="needs spaCy and en_core_web_sm"
)
TREEBANK = """\
# newdoc

# sent_id = 1
# text = Va au lit
1 Va aller VERB _ _ 0 root _ _
2-3 au _ _ _ _ _ _ _ _
2 à à ADP _ _ 4 case _ _
3 le le DET _ _ 4 det _ _
4 lit lit NOUN _ _ 1 obl _ _

# text = Il dort.
1 Il il PRON _ _ 2 nsubj _ _
2 dort dormir VERB _ _ 0 root _ SpaceAfter=No
2.1 dort _ _ _ _ _ _ _ _
3 . . PUNCT _ _ 2 punct _ _
"""
SCENARIO = """\
format = 1
data.rows = [{ text = "Va au lit", y = "order" }, { text = "Il dort.", y = "report" }]
data.target = "y"
features = [{ kind = "arcs", column = "text", parses = "mine.conllu" }]
"""


def tabbed(text):
    lines = text.split("\n")
    return "\n".join(line if line[:1] == "#" else line.replace(" ", "\t") for line in lines)


@pytest.fixture
def no_spacy(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    monkeypatch.setattr(parses, "language", parses.language.__wrapped__)


@pytest.fixture
def scenario(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    (folder / "mine.conllu").write_text(tabbed(TREEBANK), "utf-8")
    (folder / "mine.toml").write_text(SCENARIO, "utf-8")
    return folder / "mine.toml"


def test_the_lesson_and_its_saved_runs_need_no_spacy(no_spacy, tmp_path):
    assert check_scenario(load("lesson-grammar").debugger).passed
    first, asked = load("lesson-grammar"), "print score of The cat behind the dog chased the fox."
    for command in ("load tags", "goto end", "load arcs", "goto end"):
        first.do(command)
    first.save(tmp_path / "saved.run.json")
    again = load(tmp_path / "saved.run.json")
    assert again.do(asked) == first.do(asked)
    again.do("run 2")
    assert "text tags:VERB" in again.do("why 1")
    with pytest.raises(UserError, match=r'needs spaCy.*No parse of "Birds sing\." is stored'):
        again.problem.data_cache.resources.parses(["Feed the cat.", "Birds sing."])


def test_a_typed_sentence_with_no_parse_gets_a_message_and_the_lesson_goes_on(no_spacy):
    with trainer("lesson-grammar", replay=True) as ui:
        ui.do("stop 9")
        ui.press("t", *"Birds sing.", "enter")
        assert "needs spaCy" in ui.text and "download en_core_web_sm" in ui.text
        assert "nsubjpass(chased,cat)" in ui.do("stop 11")


def test_typing_a_stored_sentence_never_asks_for_the_parser(no_spacy, monkeypatch):
    asked, language = [], parses.language
    monkeypatch.setattr(parses, "language", lambda: asked.append(True) or language())
    with trainer("lesson-grammar", replay=True) as ui:
        ui.do("stop 9")
        ui.press("t", *"The dog foll")
        assert "Type the rest" in ui.text
        ui.press(*"owed the cat.", "enter")
        assert "nsubj(followed,dog)" in ui.text and not asked
        ui.press("t", *"The dog", "enter")
        assert asked and "needs spaCy" in ui.text


@needs_spacy
def test_the_lessons_parses_are_spacys_and_other_texts_go_to_spacy():
    stored = stored_parses.OF_LESSONS.read_text("utf-8")
    if f" {parses.model_version()}," not in stored.partition("\n")[0]:
        pytest.skip("another version of the model parses differently")
    assert store_parses.parses_of("lesson-grammar") == stored
    texts = [" ".join(pieces) for pieces in stored_parses.of_lessons().sentences]
    texts.insert(3, "Birds sing.")
    resources = load("lesson-grammar").problem.data_cache.resources
    assert resources.parses(texts) == parses.parse_now(texts)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_teachers_file_trains_reopens_and_predicts(no_spacy, scenario, tmp_path, encoding):
    scenario.with_suffix(".conllu").write_text(tabbed(TREEBANK), encoding, newline="\r\n")
    trained = load(scenario).train()
    assert "text arcs:case(lit,à)" in trained.do("why 1")
    trained.save(saved := tmp_path / "saved.run.json")
    assert load(saved).do("print score 2") == trained.do("print score 2")
    rows = [{"text": " Il  dort."}, {"text": "Va au lit"}]
    assert load_model(saved).predict(rows).labels == ["report", "order"]


def test_a_text_may_be_several_stored_sentences(scenario):
    stored = stored_parses.read_parses(scenario.with_suffix(".conllu"))
    assert [word.head for word in stored.find("Il dort.\nVa au lit")] == [1, 1, 1, 3, 6, 6, 3]
    assert stored.find("") == []
    assert [stored.find(text) for text in ("Il dort. Va", "il dort.", "Va aulit")] == [None] * 3


def test_a_file_outside_the_scenarios_folder_needs_leave(no_spacy, scenario, tmp_path):
    outside = scenario.with_suffix(".conllu").rename(tmp_path / "mine.conllu")
    with pytest.raises(UserError, match="no file of parses"):
        load(scenario).train()
    scenario.write_text(SCENARIO.replace("mine.", "../mine."), "utf-8")
    with pytest.raises(UserError, match="outside its folder"):
        load(scenario).train()
    assert load(scenario, allow=outside).train().do("print accuracy").endswith("= 1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing", "no parses"),
        (TREEBANK, "line 5.*10 columns"),
        (tabbed(TREEBANK.replace("# text = Il dort.\n", "")), "line 11.*above its words"),
        (tabbed(TREEBANK.replace("2 nsubj", "9 nsubj")), "line 12.*from 1 to 3"),
        (tabbed(TREEBANK.replace("4 lit", "5 lit")), "line 9.*word 4"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (path := tmp_path / "bad.conllu").write_text(content, "utf-8")
    with pytest.raises(UserError, match=message):
        stored_parses.read_parses(path)


@pytest.mark.parametrize(
    ("text", "words", "found"),
    [
        ("Va au lit le soir", "Va à le lit le soir", "Va au au lit le soir"),
        ("Don't,  she said.", "Do n't , she said .", "Do n't , she said ."),
    ],
)
def test_words_are_found_in_the_text_even_if_a_contraction_hides_them(text, words, found):
    spans = list(places(text, [ParsedWord(word, "X", "dep", 0) for word in words.split()]))
    assert [text[start:end] for start, end in spans] == found.split()
    assert spans == sorted(spans)
