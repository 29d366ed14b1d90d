"""The fork server's first import. Importing spaCy would initialize CUDA, which then fails in a forked process."""

import os

os.environ["CUDA_VISIBLE_DEVICES"] = ""
