"""Trains gensim's Doc2Vec. Reads [id, text] pairs as JSON, and writes their vectors and the CPU time as JSON."""

import json
import sys
import time
from pathlib import Path

from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.utils import simple_preprocess


def train_doc2vec(input_path: Path, output_path: Path) -> None:
    texts = json.loads(input_path.read_bytes())
    start_time = time.process_time()
    documents = [TaggedDocument(simple_preprocess(text), [text_id]) for text_id, text in texts]
    model = Doc2Vec(documents, vector_size=50, epochs=40, min_count=2, workers=1, seed=0)
    vectors = [model.dv[text_id].tolist() for text_id, _ in texts]
    output_path.write_text(json.dumps({"vectors": vectors, "cpu_seconds": time.process_time() - start_time}))


if __name__ == "__main__":
    train_doc2vec(*map(Path, sys.argv[1:]))
