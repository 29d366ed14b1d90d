title: Tagscout
description: >-
  Finds the interests that a marketplace's tag catalogue lacks, tags its products, and turns reviews into highlights.
  Put each language's files in assets/<lang>/, and run `spacy project run all`.
# `tagscout upgrade` maintains this.
template_version: 2

vars:
  # The languages that `all` runs, as en,de. Each is a directory under assets/.
  langs: all
  # The language that a single step runs. A project with one language uses that one.
  lang: en
  # The next seven variables determine the models. A value given on the command line stays in force for later runs.
  # accuracy, efficiency (a small model distilled from accuracy) or classic (spaCy's own ner).
  profile: accuracy
  # bundled, or none for another domain or other labels. opinions or interests keeps it for that task alone.
  starter: bundled
  # The encoder that is fine-tuned, by name on the model hub or as a directory, and how many of its layers are kept.
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  layers: 6
  # The sentence encoder that compares phrases by meaning.
  meaning_encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  # For classic: a spaCy pipeline whose word vectors are used, or one whose ner is updated. A name, a path or none.
  vectors: none
  pipeline: none
  # The GPU that trains and predicts, counted from 0. -1 is the CPU.
  gpu: -1
  # The Spark master that predicts, as spark://host:7077, or none.
  spark: none
  # The data lake, as fsspec URLs such as s3://bucket/prefix, or none: the language directories that `fetch` copies
  # into assets/, and where `publish` writes.
  lake_inputs: none
  lake_outputs: none
  # A review this many days older than the newest one counts half as much.
  half_life_days: 365
  # How to read 03/04/2025 where a column does not show it: day-first, month-first, or auto to stop and ask.
  date_order: auto
  # A run stops if an input table or a language is gone or far smaller than before. `--vars.allow_shrink true` confirms
  # that this is intended.
  allow_shrink: false
  # The model that `tune` and `uncertain` work on: interests or opinions.
  task: interests
  tune_minutes: 10
  # The tool that `uncertain` writes for: prodigy, label-studio or doccano.
  tool: prodigy
  # The file from the report page that `merge` adds to the decisions and tag checks.
  choices: tagscout-choices.json
  # Where `serve` listens. Any other host needs a token in TAGSCOUT_TOKEN.
  host: 127.0.0.1
  port: 8000
  # How many languages run at once. 0 is one per core, up to 8.
  jobs: 0
  # The version of the wheels that `package` builds.
  model_version: 1.0.0
  # The file that `split` sorts, and which table it is: products, reviews, texts, or auto.
  export: export.csv
  table: auto
  # Your column names, where they differ from ours, as in `reviews: {product_id: listing_id, text: comments}`.
  columns:
    catalog:
    products:
    reviews:
    texts:
    decisions:
    tag_examples:
    tag_checks:

directories: [assets, corpus, training, metrics, output]

# Inputs to download. A checksum is MD5 or SHA-256.
#   - dest: assets/en/products.csv
#     url: https://example.com/products.csv
#     checksum: 63373dd656daa1fd3043ce166a59474c
#   - dest: assets/en/catalog.csv
#     git: {repo: "https://example.com/tags.git", branch: main, path: en.csv}
assets: []

# The variables as arguments of the scheduler. The lake URLs are left out because Weasel prints each command line and a
# URL may hold a password. Weasel inserts this text into JSON, so its quotes are escaped.
scheduler_arguments: >-
  \"langs=${vars.langs}\" lang=${vars.lang} profile=${vars.profile} starter=${vars.starter}
  \"encoder=${vars.encoder}\" layers=${vars.layers} \"meaning_encoder=${vars.meaning_encoder}\"
  \"vectors=${vars.vectors}\" \"pipeline=${vars.pipeline}\" gpu=${vars.gpu} \"spark=${vars.spark}\"
  half_life_days=${vars.half_life_days} date_order=${vars.date_order} allow_shrink=${vars.allow_shrink}
  task=${vars.task} tune_minutes=${vars.tune_minutes} tool=${vars.tool} jobs=${vars.jobs}

# Weasel has no loops, so the scheduler (scripts/all.py) runs these for each language.
workflows:
  language:
    - fetch
    - read-${vars.lang}
    - starter
    - annotate-${vars.lang}
    - encoder
    - base
    - base-opinions
    - train-${vars.lang}
    - train-opinions-${vars.lang}
    - distil-${vars.lang}
    - distil-opinions-${vars.lang}
    - assemble-${vars.lang}
    - evaluate-${vars.lang}
    - extract-${vars.lang}
    - postprocess-${vars.lang}
    - highlight-${vars.lang}
    - examples
    - tag-${vars.lang}
    - report-page
    - publish-results
  daily:
    - fetch
    - read-${vars.lang}
    - encoder
    - assemble-${vars.lang}
    - extract-${vars.lang}
    - postprocess-${vars.lang}
    - highlight-${vars.lang}
    - examples
    - tag-${vars.lang}
    - report-page
    - publish-results

commands:
  # ---- Commands to run -----------------------------------------------------------------------------------------------

  - name: all
    help: Run every step that is out of date, for every language, with the languages in parallel
    script:
      - &dry_run_hint 'python -c "# --dry cannot see which steps are out of date. Use: spacy project run plan"'
      - python scripts/all.py ${project.scheduler_arguments}
    no_skip: true
    deps: [assets, configs]
    # `push` and `pull` carry these, for all languages at once. `pull` skips a path that exists, as these directories do
    # in a fresh clone, so each is named through a subdirectory that only a run creates.
    outputs: [corpus/.all/.., training/.all/.., metrics/.all/.., output/.all/..]

  - name: update
    help: The daily run, which applies new text, catalogue and decisions with the trained models, and never trains
    script: [*dry_run_hint, "python scripts/all.py --workflow daily ${project.scheduler_arguments}"]
    no_skip: true

  - name: plan
    help: List the steps that `all` would run, and why, without running them
    script: ["python scripts/plan.py ${project.scheduler_arguments}"]
    no_skip: true

  - name: check
    help: List every problem in the inputs, with file and row, and likely typos and duplicates in the catalogue
    script: ["python scripts/check.py ${project.scheduler_arguments}"]
    no_skip: true

  - name: split
    help: Sort the mixed-language file vars.export into the language directories
    script: ['python scripts/split.py "${vars.export}" --table ${vars.table} --langs "${vars.langs}"']
    no_skip: true

  - name: serve
    help: Serve the report page, which then saves choices directly, and a JSON API
    script: ['python scripts/serve.py --host "${vars.host}" --port ${vars.port} --langs "${vars.langs}"']
    no_skip: true

  - name: merge
    help: Add the choices downloaded from the report page (vars.choices) to the decisions and tag checks
    script: ['python scripts/merge.py "${vars.choices}"']
    no_skip: true

  - name: publish
    help: Publish each language's results to vars.lake_outputs, if they are up to date and have changed
    script: ["python scripts/publish.py ${project.scheduler_arguments}"]
    no_skip: true

  - name: clean
    help: List and delete the models, results and caches that are no longer in use
    script: ["python scripts/clean.py ${project.scheduler_arguments}"]
    no_skip: true

  - name: report
    help: Bring the results of all languages up to date without training, and write output/report.html
    script:
      - *dry_run_hint
      - python scripts/all.py --workflow daily --target report-page ${project.scheduler_arguments}
    no_skip: true

  - name: package
    help: Build a wheel of each language's pipelines, in packages/
    script:
      - *dry_run_hint
      - python scripts/all.py --workflow daily --target package ${project.scheduler_arguments}
    no_skip: true

  # ---- Single steps, for vars.lang. Each first runs the steps that it depends on, if they are out of date -------------

  - name: read
    help: Read the inputs into clean tables
    script:
      - *dry_run_hint
      - python scripts/all.py --single --target read ${project.scheduler_arguments}
    no_skip: true

  - name: annotate
    help: Write the training data
    script:
      - *dry_run_hint
      - python scripts/all.py --single --target annotate ${project.scheduler_arguments}
    no_skip: true

  - name: train
    help: Train the models
    script:
      - *dry_run_hint
      - python scripts/all.py --single --target assemble ${project.scheduler_arguments}
    no_skip: true

  - name: evaluate
    help: Score the models
    script:
      - *dry_run_hint
      - python scripts/all.py --single --target evaluate ${project.scheduler_arguments}
    no_skip: true

  - name: tune
    help: Search the training settings of vars.task on gold
    script:
      - *dry_run_hint
      - python scripts/all.py --single --target tune ${project.scheduler_arguments}
    no_skip: true

  - name: extract
    help: Find mentions and opinions with the trained models
    script:
      - *dry_run_hint
      - python scripts/all.py --single --workflow daily --target extract ${project.scheduler_arguments}
    no_skip: true

  - name: postprocess
    help: Rank the candidates, with the trained models
    script:
      - *dry_run_hint
      - python scripts/all.py --single --workflow daily --target postprocess ${project.scheduler_arguments}
    no_skip: true

  - name: tag
    help: Tag the products, with the trained models
    script:
      - *dry_run_hint
      - python scripts/all.py --single --workflow daily --target tag ${project.scheduler_arguments}
    no_skip: true

  - name: highlight
    help: Make the highlights, with the trained models
    script:
      - *dry_run_hint
      - python scripts/all.py --single --workflow daily --target highlight ${project.scheduler_arguments}
    no_skip: true

  - name: uncertain
    help: Export the texts on which the trained model of vars.task is least confident
    script:
      - *dry_run_hint
      - python scripts/all.py --single --workflow daily --target uncertain ${project.scheduler_arguments}
    no_skip: true

  # ---- The steps that the scheduler runs -----------------------------------------------------------------------------
  # A step runs again when its command, its code, its deps or its outputs change. Of `assets`, `configs` and other broad
  # deps, only the part that the step reads counts.

  - name: fetch
    help: Download the assets that are missing, and verify their checksums
    script: [python scripts/fetch.py]
    no_skip: true
    deps: [project.yml]
    outputs: [corpus/stamps/assets]

  - name: read-${vars.lang}
    help: Read a language's inputs into clean tables, with the decisions applied to the catalogue
    script: ["python scripts/read.py ${vars.lang} --date-order ${vars.date_order} --allow-shrink ${vars.allow_shrink}"]
    deps: [assets, project.yml]
    outputs: ["corpus/${vars.lang}/tables"]

  - name: encoder
    help: Download the pretrained encoders, unless they are cached
    script: ['python scripts/encoder.py "${vars.encoder}" "${vars.meaning_encoder}"']
    no_skip: true
    deps: [project.yml]
    outputs: [corpus/stamps/encoder, corpus/stamps/meaning_encoder]

  - name: starter
    help: Turn the starter set into DocBins
    script: ["python scripts/starter.py ${vars.starter}"]
    deps: [assets/starter]
    outputs: [corpus/starter]

  - name: base
    help: Fine-tune the encoder on the starter set's interests, once for all languages
    script:
      - python scripts/base.py interests "${vars.encoder}" ${vars.layers} --profile ${vars.profile} --gpu ${vars.gpu}
    deps:
      - corpus/stamps/encoder
      - assets
      - configs/base-interests.cfg
      - corpus/starter/interests/train.spacy
      - corpus/starter/interests/dev.spacy
    outputs: [training/base/interests]

  - name: base-opinions
    help: Fine-tune the encoder on the starter set's opinions, once for all languages
    script: ['python scripts/base.py opinions "${vars.encoder}" ${vars.layers} --gpu ${vars.gpu}']
    deps:
      - corpus/stamps/encoder
      - assets
      - configs/base-opinions.cfg
      - corpus/starter/opinions/train.spacy
      - corpus/starter/opinions/dev.spacy
    outputs: [training/base/opinions]

  - name: annotate-${vars.lang}
    help: Label a language's texts with the catalogue, add its gold and the starter texts, and write DocBins
    script: ["python scripts/annotate.py ${vars.lang}"]
    deps:
      - corpus/starter
      - corpus/${vars.lang}/tables/names.parquet
      - corpus/${vars.lang}/tables/rejected.parquet
      - corpus/${vars.lang}/tables/gold-interests.parquet
      - corpus/${vars.lang}/tables/gold-opinions.parquet
      - corpus/${vars.lang}/tables/products.parquet
      - corpus/${vars.lang}/tables/reviews.parquet
      - corpus/${vars.lang}/tables/texts.parquet
    outputs: ["corpus/${vars.lang}/interests", "corpus/${vars.lang}/opinions"]

  - name: train-${vars.lang}
    help: Train a language's interests model from the base, with spacy train
    script:
      - >-
        python scripts/train.py ${vars.lang} interests "${vars.encoder}" ${vars.layers} --profile ${vars.profile}
        --vectors "${vars.vectors}" --pipeline "${vars.pipeline}" --gpu ${vars.gpu}
    deps:
      - corpus/stamps/encoder
      - configs
      - training/base/interests/model.digest
      - corpus/${vars.lang}/interests/train.spacy
      - corpus/${vars.lang}/interests/dev.spacy
    outputs:
      - training/${vars.lang}/interests/model-trained
      - training/${vars.lang}/interests/trained.digest
      - training/${vars.lang}/interests/config.cfg
      - metrics/${vars.lang}/interests-curve.jsonl

  - name: train-opinions-${vars.lang}
    help: Train a language's opinions model from the base, with spacy train
    script: ['python scripts/train.py ${vars.lang} opinions "${vars.encoder}" ${vars.layers} --gpu ${vars.gpu}']
    deps:
      - corpus/stamps/encoder
      - configs
      - training/base/opinions/model.digest
      - corpus/${vars.lang}/opinions/train.spacy
      - corpus/${vars.lang}/opinions/dev.spacy
    outputs:
      - training/${vars.lang}/opinions/model-trained
      - training/${vars.lang}/opinions/trained.digest
      - training/${vars.lang}/opinions/config.cfg
      - metrics/${vars.lang}/opinions-curve.jsonl

  - name: distil-${vars.lang}
    help: With the efficiency profile, distil a language's interests model into a small one
    script: ["python scripts/distil.py ${vars.lang} interests --profile ${vars.profile} --gpu ${vars.gpu}"]
    deps:
      - configs
      - training/${vars.lang}/interests/trained.digest
      - corpus/${vars.lang}/interests/unlabelled.parquet
    outputs: ["training/${vars.lang}/interests/efficiency", "training/${vars.lang}/interests/chosen.digest"]

  - name: distil-opinions-${vars.lang}
    help: With the efficiency profile, distil a language's opinions model into a small one
    script: ["python scripts/distil.py ${vars.lang} opinions --profile ${vars.profile} --gpu ${vars.gpu}"]
    deps:
      - configs
      - training/${vars.lang}/opinions/trained.digest
      - corpus/${vars.lang}/opinions/unlabelled.parquet
    outputs: ["training/${vars.lang}/opinions/efficiency", "training/${vars.lang}/opinions/chosen.digest"]

  - name: assemble-${vars.lang}
    help: Make a language's finished pipelines, with the catalogue matcher added to the one for interests
    script: ["python scripts/assemble.py ${vars.lang}"]
    deps:
      - training/${vars.lang}/interests/chosen.digest
      - training/${vars.lang}/opinions/chosen.digest
      - corpus/${vars.lang}/tables/names.parquet
      - corpus/${vars.lang}/tables/gold-interests.parquet
    outputs:
      - training/${vars.lang}/interests/model-best
      - training/${vars.lang}/interests/model.digest
      - training/${vars.lang}/opinions/model-best
      - training/${vars.lang}/opinions/model.digest

  - name: evaluate-${vars.lang}
    help: Score a language's pipelines with spacy evaluate, and add novel F1, the train/dev gap and common errors
    script: ["python scripts/evaluate.py ${vars.lang} --gpu ${vars.gpu}"]
    deps:
      - training/${vars.lang}/interests/model.digest
      - training/${vars.lang}/opinions/model.digest
      - corpus/${vars.lang}/interests
      - corpus/${vars.lang}/opinions
      - corpus/${vars.lang}/tables/names.parquet
    outputs: ["metrics/${vars.lang}/interests.json", "metrics/${vars.lang}/opinions.json"]

  - name: extract-${vars.lang}
    help: Find the mentions in a language's texts and the opinions in its reviews, predicting only what is new
    script: ['python scripts/extract.py ${vars.lang} --gpu ${vars.gpu} --spark "${vars.spark}"']
    deps:
      - training/${vars.lang}/interests/model.digest
      - training/${vars.lang}/opinions/model.digest
      - corpus/${vars.lang}/tables/products.parquet
      - corpus/${vars.lang}/tables/reviews.parquet
      - corpus/${vars.lang}/tables/texts.parquet
    outputs:
      - output/${vars.lang}/mentions.parquet
      - output/${vars.lang}/opinions.parquet
      - corpus/${vars.lang}/mentions.digest
      - corpus/${vars.lang}/opinions.digest

  - name: postprocess-${vars.lang}
    help: Sort a language's phrases into new, known, alias and junk, and rank them
    script: ['python scripts/postprocess.py ${vars.lang} "${vars.meaning_encoder}"']
    deps:
      - corpus/stamps/meaning_encoder
      - corpus/${vars.lang}/tables/catalog.parquet
      - corpus/${vars.lang}/tables/rejected.parquet
      - corpus/${vars.lang}/tables/blocklist.json
      - corpus/${vars.lang}/tables/irrelevant.json
      - corpus/${vars.lang}/tables/vague.json
      - corpus/${vars.lang}/tables/synonyms.json
      - corpus/${vars.lang}/tables/products.parquet
      - corpus/${vars.lang}/tables/reviews.parquet
      - corpus/${vars.lang}/tables/texts.parquet
      - corpus/${vars.lang}/mentions.digest
    outputs: ["output/${vars.lang}/candidates.csv", "output/${vars.lang}/catalog.csv"]

  - name: examples
    help: Gather the tag examples of all languages, so that each language learns from the others'
    script: [python scripts/examples.py]
    no_skip: true
    deps: ["corpus/${vars.lang}/tables"]
    outputs: [corpus/examples.parquet]

  - name: tag-${vars.lang}
    help: Tag a language's products, suggest tags, and draw a sample to check
    script: ['python scripts/tag.py ${vars.lang} "${vars.meaning_encoder}" --gpu ${vars.gpu} --spark "${vars.spark}"']
    deps:
      - corpus/stamps/meaning_encoder
      - corpus/examples.parquet
      - corpus/${vars.lang}/mentions.digest
      - corpus/${vars.lang}/tables/catalog.parquet
      - corpus/${vars.lang}/tables/products.parquet
      - corpus/${vars.lang}/tables/reviews.parquet
      - corpus/${vars.lang}/tables/tag_examples.parquet
      - corpus/${vars.lang}/tables/tag_checks.parquet
      - corpus/${vars.lang}/tables/tag_cutoffs.parquet
      - corpus/${vars.lang}/tables/negation.json
    outputs:
      - output/${vars.lang}/tag_scores.parquet
      - output/${vars.lang}/product_tags.csv
      - output/${vars.lang}/suggested_tags.csv
      - output/${vars.lang}/tag_sample.csv
      - corpus/${vars.lang}/tag_sample_mentions.csv
      - metrics/${vars.lang}/tags.json
      - training/${vars.lang}/tags

  - name: highlight-${vars.lang}
    help: Turn a language's opinions into each product's highlights and the review tags
    script:
      - 'python scripts/highlight.py ${vars.lang} "${vars.meaning_encoder}" --half-life-days ${vars.half_life_days}'
    deps:
      - corpus/stamps/meaning_encoder
      - corpus/${vars.lang}/opinions.digest
      - corpus/${vars.lang}/tables/reviews.parquet
      - corpus/${vars.lang}/tables/blocklist.json
      - corpus/${vars.lang}/tables/lexicon.json
    outputs: ["output/${vars.lang}/highlights.jsonl", "output/${vars.lang}/review_tags.csv"]

  - name: report-page
    help: Make the one page in which a curator sees the results of all languages, and decides
    script: [python scripts/report.py]
    deps: [assets, metrics, output]
    outputs: [output/report.html]

  - name: publish-results
    help: Publish the results of the languages that succeeded to vars.lake_outputs, if it is set
    script: ['python scripts/publish.py --after-run "langs=${vars.langs}" allow_shrink=${vars.allow_shrink}']
    no_skip: true
    deps: [output]

  - name: tune-${vars.lang}
    help: Search dropout, learning rate, batch sizes and early stopping on dev, and write the winner to configs/
    script:
      - >-
        python scripts/tune.py ${vars.lang} ${vars.task} --profile ${vars.profile} --minutes ${vars.tune_minutes}
        --gpu ${vars.gpu}
    no_skip: true
    deps: ["corpus/${vars.lang}/${vars.task}", "training/${vars.lang}/${vars.task}/chosen.digest"]
    outputs: ["configs/${vars.lang}", "metrics/${vars.lang}/${vars.task}-tune.json"]

  - name: uncertain-${vars.lang}
    help: Export the texts that a language's model is least confident on, for a labelling tool
    script: ["python scripts/uncertain.py ${vars.lang} ${vars.task} --tool ${vars.tool}"]
    no_skip: true
    deps: ["training/${vars.lang}/${vars.task}/model.digest"]
    outputs: ["output/${vars.lang}/to_label"]

  - name: package-${vars.lang}
    help: Build the wheels of one language's pipelines
    script: ['python scripts/package.py ${vars.lang} --model-version "${vars.model_version}"']
    deps:
      - training/${vars.lang}/interests/model.digest
      - training/${vars.lang}/opinions/model.digest
    outputs: ["packages/${vars.lang}"]
