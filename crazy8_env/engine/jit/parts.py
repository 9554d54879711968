"""Functions that only compiled code calls, kept as LLVM's source until a kernel takes them in.

Numba would optimise each one, with all that it calls, and make machine code of it that never runs. That is most of the
time of a cold start.
"""

from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global


class _SourceOnly(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """The kernel's optimisation covers this module."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba asks this for the machine code's address, to note there which Python module it belongs to."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _Pipeline(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _SourceOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class Part(CPUDispatcher):
    def __init__(self, function: Any, **options: Any) -> None:
        options |= {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile once for all constants of a type. LLVM still folds them where it inlines."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


def lower_as(original: Any, part: Part) -> None:
    """Have compiled code read the name of a Python function as that of ``part``."""
    original.compiled_form = part  # Numba keeps only a weak reference
    infer_global(original, types.Dispatcher(part))
