"""Mirror the lake's inputs, and download and verify the assets in project.yml."""

lazy from tagscout.lake.mirror import mirror_inputs
lazy from tagscout.project.assets import fetch_assets
lazy from tagscout.project.variables import load_variables


def main() -> None:
    if url := load_variables().get_lake_url("lake_inputs"):
        mirror_inputs(url)
    fetch_assets()
