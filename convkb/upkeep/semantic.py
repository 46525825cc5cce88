"""Getting the embedding model, and saying so when it is switched on but cannot be used."""

from convkb.config.embedding_model import MODEL_FILES, has_extra, hub_name, model_folder, usable_model
from convkb.config.environment import Environment
from convkb.failures import how_to_add
from convkb.ingest.progress import Progress
from convkb.language import tr


def warn_if_missing(env: Environment, progress: Progress) -> None:
    if not env.settings["semantic.enabled"] or usable_model(env):
        return
    if not has_extra():
        remedy = how_to_add("semantic")
    elif hub_name(env):
        remedy = tr("运行 convkb ingest 下载模型", "Run convkb ingest to download the model")
    else:
        files = ", ".join(MODEL_FILES)
        remedy = tr(f"{model_folder(env)} 里应该有 {files}", f"{model_folder(env)} should hold {files}")
    progress.warn(
        tr(
            f"语义匹配开着但还不能用，这次只按字面匹配。{remedy}",
            f"Matching by meaning is on but unavailable; using words only. {remedy}",
        )
    )


def fetch_model(env: Environment, progress: Progress) -> None:
    """Download the model if it is switched on and missing. This is the only download that convkb makes."""
    name = hub_name(env) if env.settings["semantic.enabled"] and has_extra() and not usable_model(env) else None
    if name is None:
        warn_if_missing(env, progress)
        return
    progress.warn(tr(f"正在下载模型 {name}…", f"Downloading the model {name}…"))
    try:
        from huggingface_hub import constants, hf_hub_download

        constants.HF_HUB_DISABLE_TELEMETRY = True
        for file in MODEL_FILES:
            hf_hub_download(name, file, local_dir=model_folder(env), token=False)
    except Exception as error:  # the hub's client has many kinds, and none may stop the ingest
        progress.warn(
            tr(
                f"模型没下载成（{type(error).__name__}），这次只按字面匹配。可以用环境变量 HF_ENDPOINT 指定镜像再试。",
                f"The download failed ({type(error).__name__}); using words only. HF_ENDPOINT names a mirror to try.",
            )
        )
