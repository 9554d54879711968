"""Reading users' files with limits and short errors, and writing files that are never half there."""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from crazy8_env.support.checks import unknown


def read_limited(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # zero for a pipe
        content = b"" if size > limit else file.read(size or limit + 1)
    if max(size, len(content)) > limit:
        raise ValueError(f"{path} is larger than the limit of {limit // 2**10:,} KB")
    return content


def validated[Model: BaseModel](model: type[Model], data: Any, source: object) -> Model:
    """``data`` as a model, or a one-line ValueError that names the source and the first key at fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            cause = str(unknown("key", key, model.model_fields))
        elif fault["type"] == "value_error":
            cause = f"{key}: {fault['ctx']['error']}".removeprefix(": ")
        elif fault["type"] == "missing":
            cause = f"{key} is missing"
        elif not key:
            cause = f"expected keys with values, not {type(data).__name__}"
        else:
            cause = f"{key}: {fault['msg'][0].lower()}{fault['msg'][1:]}, not {fault['input']!r:.60}"
        raise ValueError(f"{source}: {cause}") from None


def write_whole(path: Path, content: bytes | str) -> None:
    """Write beside the file and then rename, so that a kill leaves either the old content or the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:  # a full disk's error names no file
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    partial.replace(path)


def read_versioned[Model: BaseModel](
    path: Path, model: type[Model], limit: int, upgrades: Sequence[Callable[[Any], Any]] = ()
) -> Model:
    """A JSON file whose ``format``, ``version`` and ``env_version`` must be the model's defaults.

    ``upgrades`` lead from version 1 to the model's, one version each.
    """
    content = read_limited(path, limit)
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats, parse_float=_number)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    wanted = {name: model.model_fields[name].default for name in ("format", "version", "env_version")}
    if not isinstance(data, dict) or data.get("format") != wanted["format"]:
        raise ValueError(f"{path} is no {wanted['format']} file")
    for version, upgrade in enumerate(upgrades, 1):
        if data.get("version") == version:
            data = upgrade(data) | {"version": version + 1}
    for name, value in wanted.items():
        if type(data.get(name)) is not type(value):
            raise ValueError(f"{path}: {name} must be a whole number without quotes, not {data.get(name)!r:.40}")
        if data[name] != value:
            raise ValueError(f"{path} has {name} {data[name]!r:.40}, and this release reads {value}")
    return validated(model, data, path)


def _number(text: str) -> int | float:
    """JSON has one kind of number, so some tools write 3 as 3.0."""
    return int(number) if (number := float(text)).is_integer() else number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r:.60} appears twice")
    return mapping
