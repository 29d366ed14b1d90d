"""With the efficiency profile, distil one language's accuracy model into a small student model."""

from tagscout.paths import Paths
from tagscout.storage.files import write_text
lazy from tagscout.model.device import use_gpu
lazy from tagscout.training.distillation import prepare_distillation_run
lazy from tagscout.training.profiles import EFFICIENCY
lazy from tagscout.training.trainer import DIGEST_FILE, TRAINED_MODEL, run_training, write_model_digest


def main(lang: str, task: str, profile: str = "accuracy", gpu: int = -1) -> None:
    use_gpu(gpu)
    paths = Paths(lang, task)
    directory = paths.training
    if profile == EFFICIENCY and (directory / DIGEST_FILE).read_text(encoding="utf-8"):
        directory /= EFFICIENCY
        run_training(prepare_distillation_run(paths), directory / TRAINED_MODEL, paths.efficiency_curve)
        write_model_digest(directory)
    # Every profile records the model that it selects, so that `update` needs no profile.
    digest = (directory / DIGEST_FILE).read_text(encoding="utf-8")
    write_text(paths.selection_digest, digest and f"{(directory / TRAINED_MODEL).as_posix()}\n{digest}")
