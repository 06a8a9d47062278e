"""Tiny programs in the generic form of MLIR 22."""

from tests.brute_force.programs import GLOBAL, LOOPS, TYPES, Block, Op

PREDICATES = {"eq": 0, "ne": 1, "slt": 2, "ult": 6}
ATOMIC_KINDS = {"addi": 1, "andi": 2, "assign": 3, "ori": 14}
SPELLINGS = {
    **{name: f"memref.{name}" for name in ("load", "store", "alloc", "alloca", "dealloc")},
    **dict.fromkeys(("call", "pure", "helper"), "func.call"),
    **{name: f"scf.{name}" for name in ("if", *LOOPS)},
    "subview": "memref.subview",
    "atomic": "memref.atomic_rmw",
    "print": "vector.print",
    "assert": "cf.assert",
}
CASTS = {"bv": "extui", "vb": "trunci"}
SUBVIEW = (
    "operandSegmentSizes = array<i32: 1, 1, 0, 0>, "
    f"static_offsets = array<i64: {-(2**63)}>, "
    "static_sizes = array<i64: 1>, static_strides = array<i64: 1>"
)
GLOBAL_DEFINITION = (
    '"memref.global"() <{initial_value = dense<1> : tensor<2xi2>, sym_name = "global", '
    "type = memref<2xi2>}> : () -> ()"
)
PRIVATE = ', sym_visibility = "private"'


def text_of(program):
    """The function, then what it refers to. Values are numbered in order of appearance."""
    declarations = {}
    attributes = [
        "{" + ", ".join(f"llvm.{a}" for n, a in sorted(program.attributes) if n == name) + "}"
        for name in program.body.arguments
    ]
    extra = f", arg_attrs = [{', '.join(attributes)}]" if program.attributes else ""
    parts = [_Function(declarations).text("main", program.body, extra)]
    if program.helper:
        parts.append(_Function(declarations).text("helper", program.helper, PRIVATE))
    parts += sorted(declarations.values()) + [GLOBAL_DEFINITION] * program.has_global
    return "\n".join(parts) + "\n"


def _signature(operands, results):
    types = TYPES | {"w": "i32"}
    sides = (", ".join(types[name[0]] for name in names if name) for names in (operands, results))
    return "({}) -> ({})".format(*sides)


def _head(symbol, signature, extra):
    return f'"func.func"() <{{function_type = {signature}, sym_name = "{symbol}"{extra}}}>'


class _Function:
    def __init__(self, declarations):
        self.declarations = declarations
        self.numbers = {}
        self.constants = set()

    def text(self, symbol, body, extra):
        label, *lines = self.block(body, "func.return")
        constants = ["  " + self.constant(name) for name in sorted(self.constants)]
        head = _head(symbol, _signature(body.arguments, body.yields), extra)
        return "\n".join([head + " ({", label, *constants, *lines, "}) : () -> ()"])

    def value(self, name):
        if name[1] == "_":
            self.constants.add(name)
            return f"%{name}"
        return f"%{name[0]}{self.numbers.setdefault(name, len(self.numbers))}"

    def constant(self, name):
        if name == GLOBAL:
            return self.line("memref.get_global", [], name, "name = @global")
        if name[2] == "p":
            return self.line("ub.poison", [], name, "value = #ub.poison")
        literal = {
            "b": ["false", "true"],
            "v": [f"{n} : i2" for n in (0, 1, -2, -1)],
            "x": [f"{n} : index" for n in range(4)],
            "f": ["0.0 : f32", "-0.0 : f32"],
            "w": ["0 : i32"],
        }[name[0]][int(name[2])]
        return self.line("arith.constant", [], name, f"value = {literal}")

    def line(self, name, operands, result="", properties="", rest=""):
        defined = f"{self.value(result)} = " if result else ""
        properties = f" <{{{properties}}}>" if properties else ""
        used = ", ".join(map(self.value, operands))
        return f'{defined}"{name}"({used}){properties}{rest} : {_signature(operands, [result])}'

    def block(self, block, terminator, rest=""):
        arguments = ", ".join(f"{self.value(name)}: {TYPES[name[0]]}" for name in block.arguments)
        text = "\n".join([*map(self.op, block.ops), self.line(terminator, block.yields, rest=rest)])
        label = f"^bb0({arguments}):" if arguments else "^bb0:"
        return [label, *("  " + line for line in text.split("\n"))]

    def region(self, *arguments):
        return "\n".join(["{", *self.block(*arguments), "}"])

    def regions(self, op):
        if op.name != "parallel":
            return ", ".join(self.region(region, "scf.yield") for region in op.regions)
        if not op.result:
            return self.region(op.regions[0], "scf.reduce")
        left, right, both = (op.result + suffix for suffix in "lrb")
        combiner = Block([left, right], [Op(op.detail, [left, right], both)], [both])
        reduction = f" ({self.region(combiner, 'scf.reduce.return')})"
        return self.region(op.regions[0], "scf.reduce", reduction)

    def op(self, op):
        name, operands = SPELLINGS.get(op.name, f"arith.{op.name}"), op.operands
        first, properties, tag = "", "", " {acme.tag}" * op.tagged
        match op.name:
            case "addi" | "subi" | "muli" | "shli":
                properties = f"overflowFlags = #arith.overflow<{op.detail or 'none'}>"
            case "cmpi":
                properties = f"predicate = {PREDICATES[op.detail]} : i64"
            case "maxnumf":
                properties = "fastmath = #arith.fastmath<none>"
            case "cast":
                name = "arith." + CASTS.get(operands[0][0] + op.result[0], "index_castui")
            case "sign":
                first = self.line("arith.bitcast", operands, "w" + op.result) + "\n"
                name, operands = "arith.cmpi", ["w" + op.result, "w_0"]
                properties = f"predicate = {PREDICATES['slt']} : i64"
            case "mirror":
                first = self.op(Op("subi", operands, "x" + op.result)) + "\n"
                return first + self.op(Op("subi", ["x" + op.result, "x_1"], op.result))
            case "alloc" | "alloca":
                properties = "operandSegmentSizes = array<i32: 0, 0>"
            case "subview":
                properties = SUBVIEW
            case "atomic":
                properties = f"kind = {ATOMIC_KINDS[op.detail]} : i64"
            case "print":
                properties = "punctuation = #vector.punctuation<newline>"
            case "assert":
                properties = 'msg = "failed"'
            case "helper":
                properties = "callee = @helper"
            case "call" | "pure":
                properties = f"callee = @{self.declare(op)}"
            case "for" | "parallel":
                if op.name == "parallel":
                    properties = f"operandSegmentSizes = array<i32: 1, 1, 1, {len(operands) - 1}>"
                operands = ["x_0", operands[0], "x_1", *operands[1:]]
        regions = f" ({self.regions(op)})" if op.regions else ""
        return first + self.line(name, operands, op.result, properties, regions + tag)

    def declare(self, op):
        types = "".join(name[0] for name in op.operands)
        symbol = f"{op.detail or op.name}_{types}_{op.result[:1]}"
        head = _head(symbol, _signature(op.operands, [op.result]), PRIVATE)
        attributes = " {llvm.readnone}" * (op.name == "pure")
        self.declarations[symbol] = f"{head} ({{\n}}){attributes} : () -> ()"
        return symbol
