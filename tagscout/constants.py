"""Fixed names, and the limits on the size of inputs."""

from typing import Any

# The label of an interest, in gold, in the starter set and in `doc.ents`.
LABEL = "INTEREST"
ASPECT = "ASPECT"
# The tasks that a model is trained for. Each also names its component, its span group and its directories.
INTERESTS, OPINIONS = TASKS = ("interests", "opinions")
TEXT_SOURCES = ("products", "reviews", "texts")
POLARITIES = ("positive", "negative", "neutral")
# Arguments of tqdm. A step's output is also its log, so progress appears only for long loops, at long intervals.
PROGRESS_OPTIONS: dict[str, Any] = {"delay": 15, "mininterval": 15, "maxinterval": 60, "ascii": True}
# The value of a variable that is not set.
NONE = "none"


# Each limit exceeds realistic inputs. An input above it is rejected immediately.

# In characters, of one cell or document. War and Peace has 3.2 million.
MAX_TEXT_LENGTH = 10_000_000
# In characters, of one line of a text file. A JSON escape takes six for one character.
MAX_LINE_LENGTH = 6 * MAX_TEXT_LENGTH
# Rows of a catalogue. The largest public product taxonomies have some tens of thousands.
MAX_CATALOG_TAGS = 200_000
# In characters, of a tag, an alias or a decided phrase. Anything longer is a text in the wrong column.
MAX_NAME_LENGTH = 1_000
# In bytes, of an xlsx file once it is unzipped. A full sheet of reviews is under half of this.
MAX_WORKBOOK_BYTES = 1_000_000_000
# Rows times columns of one sheet, up to its last non-empty cell. Empty cells take memory too.
MAX_SHEET_CELLS = 30_000_000
# In bytes, of a file that is loaded into memory: gold, a list or tag_examples.json.
MAX_FILE_BYTES = 500_000_000
# Of one request to the server. The last two keep it from holding the models for more than a few seconds.
MAX_REQUEST_BYTES = 1_000_000
MAX_REQUEST_TEXTS = 100
MAX_REQUEST_CHARACTERS = 50_000
