"""Machine code from Python: a function is written in operators and loops, for LLVM to compile."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir

from exploded.devices.compiled.processor import registers

WHOLE, BITS, FLOAT = ir.IntType(64), ir.IntType(32), ir.FloatType()
POINTER = ir.PointerType()
PROCESSOR, LANES = registers() or ("", 4)
Operand: TypeAlias = "Value | float"

_compiling = Lock()
if hasattr(os, "register_at_fork"):  # A child would inherit LLVM in the middle of its work.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def _arithmetic(whole: str, real: str, swapped: bool = False) -> Callable[[Value, Operand], Value]:
    def operate(self: Value, other: Operand) -> Value:
        pair = self.ir, self.like(other).ir
        emit = getattr(self.code.builder, real if self.is_real else whole)
        return Value(self.code, emit(*(pair[::-1] if swapped else pair)))

    return operate


def _comparison(sign: str) -> Callable[[Value, Operand], Value]:
    def compare(self: Value, other: Operand) -> Value:
        builder = self.code.builder
        emit = builder.fcmp_ordered if self.is_real else builder.icmp_signed
        return Value(self.code, emit(sign, self.ir, self.like(other).ir))

    return compare


class Value:
    """A number or a vector of them. An address is a whole number, in bytes."""

    def __init__(self, code: Code, value: ir.Value) -> None:
        self.code, self.ir, self.type = code, value, value.type
        self.is_real = getattr(self.type, "element", self.type) is FLOAT

    __add__ = __radd__ = _arithmetic("add", "fadd")
    __mul__ = __rmul__ = _arithmetic("mul", "fmul")
    __sub__, __rsub__ = _arithmetic("sub", "fsub"), _arithmetic("sub", "fsub", True)
    __truediv__, __rtruediv__ = _arithmetic("", "fdiv"), _arithmetic("", "fdiv", True)
    __floordiv__, __mod__ = _arithmetic("udiv", ""), _arithmetic("urem", "")
    __lshift__, __and__ = _arithmetic("shl", ""), _arithmetic("and_", "")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    equals = _comparison("==")

    def __neg__(self) -> Value:
        return Value(self.code, self.code.builder.fneg(self.ir))

    def __getitem__(self, index: object) -> Value:
        """A formula's `[:, None]` has nothing to do: a row's sum is already in every lane."""
        return self

    def like(self, other: Operand) -> Value:
        return other if isinstance(other, Value) else self.code.constant(other, self.type)

    def choose(self, yes: Value, no: Operand) -> Value:
        return Value(self.code, self.code.builder.select(self.ir, yes.ir, yes.like(no).ir))

    def at_most(self, limit: Operand) -> Value:
        """NaN stays, as it does in `at_least`."""
        return (self > limit).choose(self.like(limit), self)

    def at_least(self, limit: Operand) -> Value:
        return (self < limit).choose(self.like(limit), self)

    def cast(self, how: str, element: ir.Type) -> Value:
        lanes = getattr(self.type, "count", None)
        return Value(self.code, getattr(self.code.builder, how)(self.ir, vector(element, lanes)))

    def call(self, intrinsic: str, *others: Operand) -> Value:
        """One of LLVM's own functions, of floats."""
        operands = [self, *map(self.like, others)]
        return self.code.intrinsic(f"{intrinsic}.v{self.type.count}f32", self.type, *operands)

    def shuffled(self, other: Value, lanes: Sequence[int]) -> Value:
        """The other's lanes are numbered after this one's."""
        order = _order(tuple(lanes))
        return Value(self.code, self.code.builder.shuffle_vector(self.ir, other.ir, order))

    def spread(self, lanes: int) -> Value:
        one = Value(self.code, self.code.builder.bitcast(self.ir, vector(self.type, 1)))
        return one.shuffled(one, [0] * lanes)

    def lanes(self, of: int) -> Value:
        """A mask, of the first so many."""
        numbers = Value(self.code, _order(tuple(range(of))))
        return numbers < self.at_most(of).cast("trunc", BITS).spread(of)

    def folded(self, join: Callable[[Value, Value], Value]) -> Value:
        """All of its lanes joined, in every lane."""
        value, lanes = self, self.type.count
        for apart in (lanes >> step for step in range(1, lanes.bit_length())):
            value = join(value, value.shuffled(value, [lane ^ apart for lane in range(lanes)]))
        return value

    @property
    def first(self) -> Value:
        return Value(self.code, self.code.builder.extract_element(self.ir, BITS(0)))

    @property
    def pointer(self) -> Value:
        return Value(self.code, self.code.builder.inttoptr(self.ir, POINTER))

    def load(self, kind: ir.Type = WHOLE, mask: Value | None = None) -> Value:
        """From this address. A lane that is masked out is not touched, and gives 0."""
        code = self.code
        if mask:
            name = f"masked.load.v{kind.count}{kind.element.intrinsic_name}.p0"
            zero = code.constant(0, kind)
            return code.intrinsic(name, kind, self.pointer, code.constant(1, BITS), mask, zero)
        return Value(code, code.builder.load(self.pointer.ir, typ=kind, align=1))

    def store(self, value: Value, mask: Value | None = None) -> None:
        code = self.code
        if mask:
            name = f"masked.store.v{value.type.count}f32.p0"
            code.intrinsic(name, ir.VoidType(), value, self.pointer, code.constant(1, BITS), mask)
        else:
            code.builder.store(value.ir, self.pointer.ir, align=1)

    def words(self, count: int) -> list[Value]:
        return [(self + 8 * n).load() for n in range(count)]

    def prefetch(self) -> None:
        """Into the second cache. Any address will do."""
        settings = (self.code.constant(n, BITS) for n in (0, 2, 1))
        self.code.intrinsic("prefetch.p0", ir.VoidType(), self.pointer, *settings)


class Variable:
    def __init__(self, first: Value) -> None:
        self.code, self.place = first.code, first.code.local(first.type)
        self.value = first

    @property
    def value(self) -> Value:
        return Value(self.code, self.code.builder.load(self.place))

    @value.setter
    def value(self, value: Value) -> None:
        self.code.builder.store(value.ir, self.place)


class Code:
    """One function, of whole numbers, while it is written."""

    def __init__(self, arguments: int) -> None:
        self.module = ir.Module()
        self.function = ir.Function(self.module, _signature(arguments), "main")
        self.arguments = [Value(self, each) for each in self.function.args]
        self._locals, self.builder = (
            ir.IRBuilder(self.function.append_basic_block()) for _ in range(2)
        )

    def constant(self, number: float, kind: ir.Type = WHOLE) -> Value:
        element = getattr(kind, "element", kind)
        one = element(float(np.float32(number)) if element is FLOAT else number)
        return Value(self, one if element is kind else kind([one] * kind.count))

    def local(self, kind: ir.Type) -> ir.Value:
        return self._locals.alloca(kind)

    def scratch(self, size: int) -> Value:
        """The address of so many bytes of the stack."""
        place = self.local(ir.ArrayType(ir.IntType(8), size))
        place.align = 64
        return Value(self, self.builder.ptrtoint(place, WHOLE))

    def when(self, condition: Value) -> AbstractContextManager[Any]:
        return self.builder.if_then(condition.ir)  # type: ignore[no-any-return]

    def either(self, condition: Value) -> Iterator[bool]:
        """The loop's body is written twice: for when the condition holds, and for when not."""
        with self.builder.if_else(condition.ir) as branches:
            for holds, branch in zip((True, False), branches, strict=True):
                with branch:
                    yield holds

    def as_long_as(self, condition: Callable[[], Value]) -> Iterator[None]:
        builder = self.builder
        test, body, after = (self.function.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        builder.cbranch(condition().ir, body, after)
        builder.position_at_end(body)
        yield
        builder.branch(test)
        builder.position_at_end(after)

    def range(self, start: Operand, stop: Value, step: Operand = 1) -> Iterator[Value]:
        counter = Variable(stop.like(start))
        for _ in self.as_long_as(lambda: counter.value < stop):
            yield counter.value
            counter.value += step

    def intrinsic(self, name: str, result: ir.Type, *operands: Value) -> Value:
        function = self.module.globals.get(f"llvm.{name}") or ir.Function(
            self.module, ir.FunctionType(result, [each.type for each in operands]), f"llvm.{name}"
        )
        return Value(self, self.builder.call(function, [each.ir for each in operands]))

    def call(self, address: Value | int, *operands: Operand) -> None:
        """Of another function that was written in this way."""
        whole, signature = self.constant(0), _signature(len(operands))
        function = self.builder.inttoptr(whole.like(address).ir, signature.as_pointer())
        self.builder.call(function, [whole.like(each).ir for each in operands])

    def compiled(self) -> int:
        """Its address. The code is never freed, since a thread may be in it as Python ends."""
        self.builder.ret_void()
        self._locals.branch(self.function.blocks[1])
        text = str(self.module)
        with _compiling:
            module, machine = binding.parse_assembly(text), _machine()
            module.triple = machine.triple
            passes = binding.create_new_module_pass_manager()
            passes.add_sroa_pass()  # Variables become registers. The rest is as it was written.
            options = binding.create_pipeline_tuning_options()
            passes.run(module, binding.create_pass_builder(machine, options))
            del passes, options  # Freeing them takes llvmlite's lock, which no fork may copy.
            engine = binding.create_mcjit_compiler(module, machine)
            engine.finalize_object()
            address: int = engine.get_function_address("main")
            for each in (engine, module):
                each.detach()
            return address


@cache
def vector(element: ir.Type, lanes: int | None) -> ir.Type:
    return element if lanes is None else ir.VectorType(element, lanes)


@cache
def _order(lanes: tuple[int, ...]) -> ir.Constant:
    return vector(BITS, len(lanes))(list(lanes))


def _signature(arguments: int) -> ir.FunctionType:
    return ir.FunctionType(ir.VoidType(), [WHOLE] * arguments)


def _machine() -> binding.TargetMachine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(PROCESSOR, opt=1, jit=True)
