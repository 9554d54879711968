"""The size and inputs of the built-in network. It needs no PyTorch, so that settings are checked at once."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from crazy8_agents.players.neural.features.blocks import BLOCKS, POSITION, Features


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


Whole = Annotated[int, BeforeValidator(_no_bool)]
Real = Annotated[float, BeforeValidator(_no_bool), Field(allow_inf_nan=False)]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    width: Whole = Field(128, ge=8, le=2048)
    depth: Whole = Field(2, ge=1, le=16)
    move_width: Whole = Field(32, ge=4, le=512)
    critic_sees_hands: bool = True
    features: list[str] = list(BLOCKS)

    @field_validator("features")
    @classmethod
    def _known_blocks(cls, blocks: list[str]) -> list[str]:
        features = Features(blocks)
        if "move_kind" not in features or not any(BLOCKS[name].part == POSITION for name in features):
            raise ValueError("a network needs move_kind and a block about the position")
        return list(features)
