"""Any sequence of edits and commands ends in the outputs of a run from scratch with the same models."""

import random
import shutil

import pytest
from projects import Project

ACTION_COUNT = 14
PHRASES = ("storyteller", "guide", "picnic", "boat", "market")
SENTENCES = ("The guide was great.", "A picnic by the boat.", "The market was crowded.", "Our storyteller was rude.")


class RandomActions:
    def __init__(self, project, remote, rng):
        self.project, self.remote, self.rng = project, remote, rng
        self.previous_contents = []

    def edit_input(self):
        name = self.rng.choice(["reviews.csv", "products.csv", "decisions.csv", "blocklist.txt", "tag_examples.csv"])
        path = self.project / "assets/en" / name
        self.previous_contents.append((path, path.read_text()))
        header, *rows = path.read_text().splitlines()
        phrase, sentence = self.rng.choice(PHRASES), self.rng.choice(SENTENCES)
        if name in ("reviews.csv", "products.csv"):
            index = self.rng.randrange(len(rows))
            rows[index] = ",".join([*rows[index].split(",")[: header.count(",")], sentence])
        elif name == "decisions.csv":
            rows.append(f"{phrase},{self.rng.choice(['accept', 'reject'])}")
        else:
            rows.append(phrase if name == "blocklist.txt" else f"p{self.rng.randint(1, 48):03},{phrase}")
        path.write_text("\n".join([header, *rows]) + "\n")

    def revert_edit(self):
        if self.previous_contents:
            path, content = self.previous_contents.pop()
            path.write_text(content)

    def run_single_step(self):
        self.project.run(self.rng.choice(["read", "extract", "postprocess", "tag", "highlight"]))

    def run_scripts(self):
        for script in ("read", "extract"):
            self.project.run_python(f"scripts/{script}.py", "en")

    def run_plan(self):
        self.project.run("plan")

    def run_pull(self):
        self.project.run_python("-m", "weasel", "pull", self.remote)

    def run_update(self):
        self.project.run("update", "--vars.langs", "en")


@pytest.mark.parametrize("seed", [0, 1])
def test_random_actions_end_in_outputs_of_fresh_run(trained_project, tmp_path, seed):
    rng = random.Random(seed)
    trained_project.write("assets/en/decisions.csv", "phrase,decision\n")
    trained_project.write("assets/en/blocklist.txt", "# Blocked\n")
    trained_project.write(
        "assets/en/products.csv", "id,title\n" + "".join(f"p{n:03},{rng.choice(SENTENCES)}\n" for n in range(1, 49))
    )
    fresh = Project(shutil.copytree(trained_project.root, tmp_path / "fresh"))
    actions = RandomActions(trained_project, tmp_path / "remote", rng)
    commands = [getattr(actions, name) for name in dir(actions) if name.startswith("run_")]
    sequence = [*commands, actions.revert_edit, actions.run_single_step]
    sequence += [actions.edit_input] * (ACTION_COUNT - len(sequence))
    rng.shuffle(sequence)
    for action in sequence:
        action()
    actions.run_update()

    for directory in ("assets/en", "corpus/en/cache", "corpus/en/tables", "output/en", "training/steps"):
        shutil.rmtree(fresh / directory)
    shutil.copytree(trained_project / "assets/en", fresh / "assets/en")
    fresh.run("update", "--vars.langs", "en")
    assert trained_project.read_files("output/en") == fresh.read_files("output/en")
