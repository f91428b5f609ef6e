"""Writes a CUDA kernel that can stop in the middle of a cell, and go on at its next launch."""

from collections.abc import Iterator
from string import Template

from core.engines.arrays.cuda_routines import Plan
from core.engines.cuda_source import INDENT, TYPE, CudaBody
from core.engines.program import Block, Let, Program, Statement
from core.engines.usage import stretches_using
from shaders import read_source

ROWS_BETWEEN_LOOKS = 256  # at the clock, which takes as long as a row


class PausableBody(CudaBody):
    """With a `plan`, a block of threads runs each cell, and they all pause together."""

    arguments = ",\n    double* saved, long long slots, long long ticks"

    def __init__(self, program: Program, plan: Plan | None = None) -> None:
        super().__init__(program, dict(plan.layout.sizes) if plan else {})
        self._plan, self._uses = plan, stretches_using(program.body)
        self._fixed: list[str] = []
        self._loops = 0

    def text(self) -> str:
        body = "\n".join(self.lines(self.program.body, 1))
        places = {name: f"own[{row} * slots]" for row, name in enumerate(self.variables, 1)}
        self.saved = 1 + len(places)
        save = [f"{place} = {name};" for name, place in places.items()]
        restore = [f"{name} = {place};" for name, place in places.items()]
        if self._plan and self._plan.is_shared:
            size = self._plan.layout.memory
            each = f"for (int i = threadIdx.x; i < {size}; i += THREADS)"
            kept = f"scratch[(long long)blockIdx.x * {size} + i]"
            save.append(f"{each} {kept} = shared[i];")
            restore += [f"{each} shared[i] = {kept};", "__syncthreads();"]
        return Template(read_source("pausable.cu")).substitute(
            declarations="\n".join([*self.declarations(), *self._fixed]),
            slot="blockIdx.x" if self._plan else "(cell - first)",
            restore="\n".join(2 * INDENT + line for line in restore),
            cases="".join(f" case {n}: goto resume{n};" for n in range(1, self._loops + 1)),
            body=body,
            save="\n".join(INDENT + line for line in save),
        )

    def opening(self, block: Block, depth: int) -> str:
        if block.form == "when":
            return super().opening(block, depth)
        self._loops += 1
        is_late = "clock64() > deadline"
        if block.form == "rows":
            is_late = f"(row + 1) % {ROWS_BETWEEN_LOOKS} == 0 && {is_late}"
        if self._plan:
            is_late = f"__syncthreads_or({is_late})"
        pause = f"if ({is_late}) {{ place = {self._loops}; goto pause; }} resume{self._loops}:;"
        return f"{super().opening(block, depth)} {pause}"

    # A goto may not pass a declaration, so each one is at the top or has braces of its own.

    def counter(self, name: str) -> str:
        self.variables[name] = "int"
        return name

    def fixed(self, declaration: str) -> Iterator[str]:
        self._fixed.append(INDENT + declaration)
        yield from ()

    def named(self, let: Let) -> str:
        if self._uses[let.name] == 1:
            return super().named(let)
        self.variables[let.name] = TYPE[let.node.kind]
        return let.name

    def straight(self, stretch: list[Statement]) -> Iterator[str]:
        yield from ("{", *(INDENT + line for line in super().straight(stretch)), "}")
