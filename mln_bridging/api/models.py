"""Finding the model that a name or a path stands for."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mln_bridging import config
from mln_bridging.errors import SettingError, suggest
from mln_bridging.files import SHIPPED
from mln_bridging.resolvers.base import Resolver
from mln_bridging.resolvers.kinds import build_resolver
from mln_bridging.resolvers.saving import MANIFEST, load_model, read_manifest
from mln_bridging.settings import Settings

SHIPPED_PREFIX = "shipped:"


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in (SHIPPED / "models").glob(f"*/{MANIFEST}"))


def is_trainable(model: str) -> bool:
    """Whether `model` is a name in `conf/model` or a formula file, and not a saved model."""
    if model in config.options("model"):
        return True
    return not (Path(model).is_dir() or model.removeprefix(SHIPPED_PREFIX) in shipped_models())


def untrained(model: str, overrides: Sequence[str], name: str | None = None) -> Resolver[Any]:
    if not is_trainable(model):
        remedy = "Give a model's name, such as mln2 or neural, or a .mln file."
        raise SettingError(f"{model} is trained already", remedy)
    return build_resolver(name or _name(model), config.model_settings(model, overrides))


def trained(
    model: str, overrides: Sequence[str], name: str | None = None, recorded: Settings | None = None
) -> Resolver[Any]:
    """A saved or shipped model, or one that needs no training. `recorded` replaces its settings."""
    shipped = model.removeprefix(SHIPPED_PREFIX)
    if shipped in shipped_models():
        folder = SHIPPED / "models" / shipped
    elif Path(model).is_dir():
        folder = Path(model)
    elif model in config.options("model") or Path(model).is_file():
        resolver = untrained(model, overrides, name)
        if resolver.needs_training:
            remedy = f"Train it first: mln-bridging train CORPUS --model {model} --out FOLDER"
            raise SettingError(f"{model} has no trained weights", remedy)
        return resolver
    else:
        remedy = suggest(shipped, [*shipped_models(), "beecher", "recency"])
        raise SettingError(f"there is no trained model or folder {model}", remedy)
    recognize = config.overridden(recorded or Settings(), overrides).recognition.enabled
    part, manifest = read_manifest(folder, recognize)
    if shipped in shipped_models():
        name = name or shipped
    named = manifest.model_copy(update={"name": name or manifest.name})
    settings = config.overridden(recorded or manifest.settings.without_code(), overrides)
    return load_model(part, named, settings, model)


def to_compare(models: Iterable[str], overrides: Sequence[str]) -> list[Resolver[Any]]:
    """The models under distinct names. Where names clash, one in `conf/model` keeps its own."""
    wanted, known = list(dict.fromkeys(models)), config.options("model")
    if not wanted:
        raise SettingError("no model is named", suggest("", known))
    taken, resolvers = {model for model in wanted if model in known}, []
    for model in wanted:
        name, number = _name(model), 1
        while name in taken and model not in known:
            number += 1
            name = f"{_name(model)}-{number}"
        taken.add(name)
        resolvers.append((untrained if is_trainable(model) else trained)(model, overrides, name))
    return resolvers


def _name(model: str) -> str:
    path = Path(model)
    if model in config.options("model") or not path.exists():
        return model.removeprefix(SHIPPED_PREFIX)
    return path.resolve().name if path.is_dir() else path.stem
