"""The efficiency and classic profiles, custom labels, tuning and uncertainty sampling, on the tiny encoder."""

import json
import random

import pytest
import spacy
from projects import format_jsonl, parse_executed_steps
from spacy.training import Example

PEOPLE, CITIES = ["Ada", "Alan", "Grace", "Linus", "Edsger"], ["Oslo", "Lima", "Cairo", "Quito", "Hanoi"]


def generate_rows(count, first_day=0):
    rng = random.Random(first_day)
    for day in range(first_day, first_day + count):
        person, city = rng.choice(PEOPLE), rng.choice(CITIES)
        text = f"{person} flew to {city} on day {day}."
        bounds = {"PERSON": (0, len(person)), "GPE": (text.index(city), text.index(city) + len(city))}
        spans = [{"start": start, "end": end, "label": label} for label, (start, end) in bounds.items()]
        yield {"text": text, "spans": spans}


def predict_entities(model, text):
    return [(ent.text, ent.label_) for ent in spacy.load(model)(text).ents]


def test_efficiency_distils_trained_models_and_update_uses_student(trained_project):
    output = trained_project.run("all", "--vars.langs", "en", "--vars.profile", "efficiency")
    assert {"distil-en", "distil-opinions-en"} <= parse_executed_steps(output)
    assert not {"base", "train-en", "train-opinions-en"} & parse_executed_steps(output)
    assert trained_project.read_table("output/en/opinions.parquet")
    assert "new" in {row["status"] for row in trained_project.read_candidates().values()}
    assert parse_executed_steps(trained_project.run("update", "--vars.langs", "en")) <= {"report-page"}
    for task in ("interests", "opinions"):
        assert "tagscout.CnnEncoder.v1" in (trained_project / f"training/en/{task}/model-best/config.cfg").read_text()
        assert (trained_project / f"metrics/en/{task}-efficiency-curve.jsonl").read_text().count("dev_f") >= 2


def test_every_profile_learns_and_scores_custom_labels(new_project):
    new_project.write("assets/en/gold/interests/train.jsonl", format_jsonl(*generate_rows(80)))
    for profile in ("classic", "efficiency", "accuracy"):
        if profile == "accuracy":
            new_project.write("assets/en/texts.jsonl", format_jsonl(*generate_rows(10, 200)))
        new_project.run("all", "--vars.starter", "none", "--vars.profile", profile)
        predicted = predict_entities(new_project / "training/en/interests/model-best", "Ada flew to Lima on day 7.")
        assert predicted == [("Ada", "PERSON"), ("Lima", "GPE")], profile
        metrics = json.loads((new_project / "metrics/en/interests.json").read_text())
        assert set(metrics["ents_per_type"]) == {"PERSON", "GPE"}
    assert {row["label"] for row in new_project.read_table("output/en/mentions.parquet")} == {"PERSON", "GPE"}

    new_project.run("uncertain", "--vars.starter", "none", "--vars.tool", "prodigy")
    [export] = (new_project / "output/en/to_label").glob("*.jsonl")
    assert len(export.read_text().splitlines()) == 10

    new_project.write("configs/en/accuracy-interests.cfg", "[training.optimizer.learn_rate]\ninitial_rate = 0.00001\n")
    new_project.run("tune", "--vars.starter", "none", "--vars.tune_minutes", "0")
    search = json.loads((new_project / "metrics/en/interests-tune.json").read_text())
    assert [trial["settings"] is None for trial in search["trials"]] == [True, False]
    assert (new_project / "configs/en/accuracy-interests.tuned.cfg").exists() == (
        search["best"]["settings"] is not None
    )


@pytest.fixture
def source_pipeline(tmp_path):
    """A pipeline whose tagger and ner share one tok2vec, and which knows PERSON and GPE."""
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}
    for name in ("tagger", "ner"):
        nlp.add_pipe(
            name,
            config={"model": spacy.Language.get_factory_meta(name).default_config["model"] | {"tok2vec": listener}},
        )
    examples = []
    for row in generate_rows(30):
        doc, spans = nlp.make_doc(row["text"]), [tuple(span.values()) for span in row["spans"]]
        tags = ["N" if token.is_title else "X" for token in doc]
        examples.append(Example.from_dict(doc, {"entities": spans, "tags": tags}))
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    nlp.add_pipe("sentencizer")
    nlp.disable_pipe("sentencizer")
    nlp.to_disk(tmp_path / "source")
    return tmp_path / "source"


def test_classic_updates_only_ner_which_keeps_source_labels_and_is_portable(new_project, source_pipeline):
    rows = [{"text": row["text"].replace("flew", "zorbed")} for row in generate_rows(120)]
    for row in rows:
        row["spans"] = [{"start": (start := row["text"].index("zorbed")), "end": start + 6, "label": "SPORT"}]
    new_project.write("assets/en/gold/interests/train.jsonl", format_jsonl(*rows))
    new_project.edit("configs/classic-interests.cfg", "rate_to_update = ", "rate_to_update = 0.003\nunused = ")
    new_project.run(
        "all", "--vars.starter", "none", "--vars.profile", "classic", "--vars.pipeline", str(source_pipeline)
    )
    model, text = new_project / "training/en/interests/model-best", "Ada zorbed to Lima on day 7."
    expected = [("Ada", "PERSON"), ("zorbed", "SPORT"), ("Lima", "GPE")]
    assert predict_entities(model, text) == expected
    for file in (*source_pipeline.glob("tok2vec/*"), *source_pipeline.glob("tagger/*")):
        assert (model / file.relative_to(source_pipeline)).read_bytes() == file.read_bytes()

    ner_only = spacy.blank("en")
    ner_only.add_pipe("ner", source=spacy.load(model))
    ner_only.to_disk(new_project / "ner-alone")
    target_nlp = spacy.load(source_pipeline, exclude=["ner"])
    target_nlp.add_pipe("ner", source=spacy.load(new_project / "ner-alone"))
    assert [(ent.text, ent.label_) for ent in target_nlp(text).ents] == expected


def test_missing_pipeline_gpu_or_usable_span_fails_with_cause(new_project):
    classic = ("--vars.profile", "classic", "--vars.pipeline", "en_core_web_absent")
    assert "python -m spacy download en_core_web_absent" in new_project.run("all", *classic, fails=True)
    assert "vars.gpu is 99, but torch" in new_project.run_python("scripts/evaluate.py", "en", "--gpu", "99", fails=True)
    new_project.write(
        "assets/en/gold/interests/train.jsonl", format_jsonl({"text": "Zorbing", "spans": [{"start": 20, "end": 30}]})
    )
    output = new_project.run("annotate", fails=True)
    assert "no usable span" in output
    assert "train.jsonl, line 1: unusable" in output
