"""Refreshes a project's copies of project.yml, scripts/ and configs/ from the installed package."""

import json
import logging
import textwrap
from datetime import UTC, datetime
from pathlib import Path

import yaml

from tagscout.project.scaffold import TEMPLATE, list_template_files
from tagscout.storage.files import write_atomically
from tagscout.storage.hashing import hash_file
from tagscout.storage.project_file import PROJECT_FILE, TEMPLATE_VERSION_KEY, require_project

logger = logging.getLogger(__name__)

# The digests of the files, and the names of the commands, that released versions put in a project.
RELEASED_TEMPLATE = Path(__file__).with_name("released_template.json")
BACKUPS = Path("backups")
# The template's keys that an upgrade replaces. The user's value of any other key is kept.
REPLACED_KEYS = (TEMPLATE_VERSION_KEY, "scheduler_arguments", "workflows", "commands")

# Text to put in place of the characters from a start offset to an end offset.
type Splice = tuple[int, int, str]


def upgrade_project() -> None:
    """Upgrade the project in the working directory. A file that the user edited is first copied to `BACKUPS`."""
    require_project()
    released = json.loads(RELEASED_TEMPLATE.read_bytes())
    contents: dict[Path, bytes | None] = dict.fromkeys(map(Path, released["digests"]))
    contents |= {path: (TEMPLATE / path).read_bytes() for path in list_template_files("configs", "scripts")}
    # Last, since its version marks the upgrade as complete.
    del contents[PROJECT_FILE]
    template, project = (path.read_text(encoding="utf-8-sig") for path in (TEMPLATE / PROJECT_FILE, PROJECT_FILE))
    contents[PROJECT_FILE] = merge_project_files(template, project, released["commands"]).encode()
    changes = {path: data for path, data in contents.items() if data != (path.read_bytes() if path.exists() else None)}
    backup_directory = BACKUPS / datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
    for path, data in changes.items():
        if path.exists() and hash_file(path)[:16] not in released["digests"].get(path.as_posix(), ()):
            (backup_directory / path).parent.mkdir(parents=True, exist_ok=True)
            logger.info(f"{path} had been edited. Your version is in {path.copy(backup_directory / path)}.")
        if data is None:
            path.unlink()
        else:
            with write_atomically(path) as temporary_path:
                temporary_path.write_bytes(data)
    logger.info(f"Upgraded {len(changes):,} files." if changes else "The project is up to date.")


def merge_project_files(template: str, project: str, released_commands: list[str]) -> str:
    """Return `template`, with its comments, but with the settings and the custom commands of `project`."""
    template_root, project_root = (yaml.compose(source, yaml.BaseLoader) for source in (template, project))
    template_values, project_values = (
        {key.value: value for key, value in root.value} for root in (template_root, project_root)
    )
    splices = _merge_mapping(template_values["vars"], project_values["vars"], ())
    known_names = {*released_commands, *map(_get_command_name, template_values["commands"].value)}
    if custom_commands := [
        node for node in project_values["commands"].value if _get_command_name(node) not in known_names
    ]:
        text = yaml.serialize(
            yaml.SequenceNode(project_values["commands"].tag, custom_commands),
            Dumper=yaml.BaseDumper,
            allow_unicode=True,
        )
        end = _find_end(template_values["commands"])
        splices.append((end, end, f"\n\n{textwrap.indent(text, '  ').rstrip()}"))
    splices += _merge_mapping(template_root, project_root, (*REPLACED_KEYS, "vars"))
    splices.sort(key=lambda splice: splice[0])
    for start, end, text in reversed(splices):
        template = template[:start] + text + template[end:]
    return template


def _merge_mapping(template_node: yaml.Node, project_node: yaml.Node, skipped_keys: tuple[str, ...]) -> list[Splice]:
    """Return the splices that give `template_node` each entry of `project_node` that it lacks or has differently."""
    entries = {key.value: (key, value) for key, value in template_node.value}
    indentation, splices = " " * template_node.start_mark.column, []
    for key, value in project_node.value:
        text = _serialize_entry(key, value)
        if key.value in skipped_keys or (key.value in entries and text == _serialize_entry(*entries[key.value])):
            continue
        text = textwrap.indent(text, indentation).strip()
        if key.value in entries:
            splices.append((entries[key.value][0].start_mark.index, _find_end(entries[key.value][1]), text))
        else:
            splices.append((_find_end(template_node), _find_end(template_node), f"\n{indentation}{text}"))
    return splices


def _serialize_entry(key: yaml.Node, value: yaml.Node) -> str:
    node = yaml.MappingNode(yaml.BaseLoader.DEFAULT_MAPPING_TAG, [(key, value)], flow_style=False)
    return str(yaml.serialize(node, Dumper=yaml.BaseDumper, allow_unicode=True, width=120))


def _find_end(node: yaml.Node) -> int:
    """Return the offset after the node's last value. Its own end mark lies past any comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last_item = node.value[-1]
        return _find_end(last_item[1] if isinstance(node, yaml.MappingNode) else last_item)
    return int(node.end_mark.index) - (isinstance(node, yaml.ScalarNode) and node.style in (">", "|"))


def _get_command_name(node: yaml.Node) -> str:
    return next(str(value.value) for key, value in node.value if key.value == "name")
