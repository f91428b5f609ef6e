"""Writes LLVM's text form. A value is a scalar or a vector; scalars spread as needed."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import NamedTuple

from core.engines.native import processor


class Value(NamedTuple):
    text: str
    element: str
    lanes: int = 1

    @property
    def type(self) -> str:
        return vector_type(self.element, self.lanes)

    def __str__(self) -> str:
        return f"{vector_type(self.element, self.lanes)} {self.text}"


@cache
def vector_type(element: str, lanes: int) -> str:
    return element if lanes == 1 else f"<{lanes} x {element}>"


def literal(number: float, element: str) -> Value:
    if element == "double":
        return Value(f"0x{struct.pack('>d', number).hex()}", element)
    return Value(str(int(number)), element)


class Assembly:
    """The body of one function."""

    def __init__(self, declarations: dict[str, str], *, fused: bool = False) -> None:
        """With `fused`, a product and the sum that it goes into may round once."""
        self.declarations = declarations
        self._fused = fused
        self.has_fma = processor.this_processor().has_fma
        self.slots: list[str] = []
        self.lines: list[str] = []
        self._numbers = count()
        self._known: dict[str, Value] = {}

    def text(self) -> str:
        return "\n".join([*self.slots, *self.lines])

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def effect(self, instruction: str, element: str, lanes: int = 1) -> Value:
        value = Value(f"%v{next(self._numbers)}", element, lanes)
        self.lines.append(f"{value.text} = {instruction}")
        return value

    def pure(self, instruction: str, element: str, lanes: int = 1) -> Value:
        """An instruction that need not be written twice: sin and cos share their reduction."""
        if instruction not in self._known:
            self._known[instruction] = self.effect(instruction, element, lanes)
        return self._known[instruction]

    @contextmanager
    def branch(self) -> Iterator[None]:
        """Code that may not run, so what it computes is forgotten afterwards."""
        known = dict(self._known)
        yield
        self._known = known

    @contextmanager
    def when_any(self, condition: Value) -> Iterator[None]:
        then, after = self.fresh("then"), self.fresh("after")
        self.lines += [f"br {self.any(condition)}, label %{then}, label %{after}", f"{then}:"]
        with self.branch():
            yield
        self.lines += [f"br label %{after}", f"{after}:"]

    @contextmanager
    def counting(self, first: Value, last: Value, stride: int = 1) -> Iterator[Value]:
        counter, guard = self.slot("i64", 1), self.compare("icmp slt", first, last)
        self.write(counter, first)
        body, after = self.fresh("body"), self.fresh("after")
        self.lines += [f"br {guard}, label %{body}, label %{after}", f"{body}:"]
        with self.branch():
            index = self.read(counter)
            yield index
            following = self.binary("add", index, stride)
            self.write(counter, following)
            more = self.compare("icmp slt", following, last)
        self.lines += [f"br {more}, label %{body}, label %{after}", f"{after}:"]

    def slot(self, element: str, lanes: int) -> Value:
        slot = Value(f"%{self.fresh('slot')}", element, lanes)
        self.slots.append(f"{slot.text} = alloca {slot.type}, align {64 if lanes > 1 else 8}")
        return slot

    def read(self, slot: Value) -> Value:
        return self.effect(f"load {slot.type}, ptr {slot.text}, align 1", slot.element, slot.lanes)

    def write(self, slot: Value, value: Value, *, volatile: bool = False) -> None:
        store = "store volatile" if volatile else "store"
        self.lines.append(f"{store} {self.spread(value, slot.lanes)}, ptr {slot.text}, align 1")

    def address(self, array: str, index: Value, element: str, lanes: int = 1) -> Value:
        pointer = self.pure(f"getelementptr {element}, ptr {array}, {index}", "ptr")
        return Value(pointer.text, element, lanes)

    def spread(self, value: Value, lanes: int) -> Value:
        if value.lanes == lanes:
            return value
        if not value.text.startswith("%"):
            return Value(f"splat ({value})", value.element, lanes)
        wide = vector_type(value.element, lanes)
        seed = self.pure(f"insertelement {wide} poison, {value}, i32 0", value.element, lanes)
        shuffle = f"shufflevector {seed}, {wide} poison, <{lanes} x i32> zeroinitializer"
        return self.pure(shuffle, value.element, lanes)

    def joined(self, scalars: Sequence[Value]) -> Value:
        result = Value("poison", "double", len(scalars))
        for lane, value in enumerate(scalars):
            result = self.pure(f"insertelement {result}, {value}, i32 {lane}", *result[1:])
        return result

    def ascending(self, first: Value, lanes: int) -> Value:
        """Of a whole number and those after it, as doubles."""
        number = self.convert("sitofp", first, "double")
        if lanes == 1:
            return number
        offsets = ", ".join(str(literal(lane, "double")) for lane in range(lanes))
        return self.binary("fadd", number, Value(f"<{offsets}>", "double", lanes))

    def alike(self, *operands: Value | float, lanes: int = 1) -> list[Value]:
        element = ""
        for operand in operands:
            if isinstance(operand, Value):
                element, lanes = element or operand.element, max(lanes, operand.lanes)
        return [
            self.spread(v if isinstance(v, Value) else literal(v, element or "double"), lanes)
            for v in operands
        ]

    def binary(self, instruction: str, left: Value | float, right: Value | float) -> Value:
        a, b = self.alike(left, right)
        if self._fused and instruction in ("fadd", "fsub", "fmul"):
            instruction += " contract"
        return self.pure(f"{instruction} {a}, {b.text}", a.element, a.lanes)

    def negate(self, value: Value) -> Value:
        return self.pure(f"fneg {value}", value.element, value.lanes)

    def compare(self, instruction: str, left: Value | float, right: Value | float) -> Value:
        text, _, lanes = self.binary(instruction, left, right)
        return Value(text, "i1", lanes)

    def select(self, condition: Value, if_true: Value | float, if_false: Value | float) -> Value:
        a, b = self.alike(if_true, if_false, lanes=condition.lanes)
        return self.pure(f"select {condition}, {a}, {b}", a.element, a.lanes)

    def convert(self, instruction: str, value: Value, element: str) -> Value:
        target = vector_type(element, value.lanes)
        return self.pure(f"{instruction} {value} to {target}", element, value.lanes)

    def any(self, condition: Value) -> Value:
        if condition.lanes == 1:
            return condition
        bits = self.pure(f"bitcast {condition} to i{condition.lanes}", f"i{condition.lanes}")
        return self.compare("icmp ne", bits, 0)

    def add_in_order(self, total: Value, terms: Value) -> Value:
        """Lane by lane, so that a sum rounds the same however its terms were computed."""
        if terms.lanes == 1:
            return self.binary("fadd", total, terms)
        name = f"llvm.vector.reduce.fadd.v{terms.lanes}f64"
        self.declarations.setdefault(name, f"declare double @{name}(double, {terms.type})")
        return self.pure(f"call double @{name}({total}, {terms})", "double")

    def call(self, name: str, *operands: Value | float) -> Value:
        args = self.alike(*operands)
        result = args[0]
        types = ", ".join(arg.type for arg in args)
        self.declarations.setdefault(name, f"declare {result.type} @{name}({types})")
        call = f"call {result.type} @{name}({', '.join(map(str, args))})"
        return self.pure(call, result.element, result.lanes)

    def intrinsic(self, name: str, *operands: Value | float) -> Value:
        lanes = self.alike(*operands)[0].lanes
        name = "fmuladd" if name == "fma" and not self.has_fma else name
        return self.call(f"llvm.{name}.{f'v{lanes}' if lanes > 1 else ''}f64", *operands)

    def each_lane(self, name: str, *operands: Value) -> Value:
        """Calls a function of the C library, one lane at a time."""
        args = self.alike(*operands)
        if args[0].lanes == 1:
            return self.call(name, *args)
        slots = [self.slot("double", args[0].lanes) for _ in args]
        for slot, arg in zip(slots, args, strict=True):
            self.write(slot, arg)
        with self.counting(literal(0, "i64"), literal(args[0].lanes, "i64")) as index:
            places = [self.address(slot.text, index, "double") for slot in slots]
            self.write(places[0], self.call(name, *map(self.read, places)))
        return self.read(slots[0])
