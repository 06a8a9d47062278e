"""Random tiny programs. Each is about one or two themes, so that its ops meet one another."""

from tests.brute_force.programs import COMBINERS, CONSTANTS, GLOBAL, Block, Op, Program
from tests.brute_force.values import PREDICATES

ARITHMETIC = ("addi", "subi", "muli", "shli", "andi", "ori", "xori")
FLAGGED = ARITHMETIC[:4]
FLAGS = ("", "nsw", "nuw")
DIVISIONS = ("divui", "divsi", "remui")
# The ops that a theme draws. One that is named twice is drawn twice as often.
THEMES = {
    "values": "arithmetic arithmetic division cmpi select if",
    "calls": "call call call division if",
    "events": "print assert division cmpi if",
    "pure": "pure pure call arithmetic",
    "helper": "helper helper load store",
    "aliasing": "load load store store subview if",
    "frees": "alloc dealloc dealloc load store if",
    "escapes": "alloc call call store load subview",
    "loops": "for for arithmetic cmpi select",
    "parallel": "parallel parallel load store arithmetic",
    "atomics": "parallel atomic atomic load store",
    "schedules": "parallel parallel call print",
    "choices": "maxnumf maxnumf maxnumf arithmetic select if",
    "attributes": "arithmetic load store",
}


def fresh(rng, type_):
    return f"{type_}{rng.getrandbits(40)}"


def pick(rng, scope, types):
    """A value of one of these types: most often a recent one, and now and then a constant."""
    known = [name for name in scope if name[0] in types]
    if known and (types[0] in "mus" or rng.random() < 0.8):
        return known[-1] if rng.random() < 0.4 else rng.choice(known)
    constants = [name for name in CONSTANTS if name[0] in types]
    rare = ("x_2", "x_3", "v_p", "b_p")
    return rng.choices(constants, [0.15 if name in rare else 1 for name in constants])[0]


def draw_program(rng):
    themes = rng.sample(list(THEMES), rng.choice((1, 2, 2)))
    menu = " ".join(THEMES[theme] for theme in themes).split()
    arguments = ["b0", "v0", "v1"][: rng.choice((2, 2, 3))]
    program = Program(Block(arguments, [], []))
    if "load" in menu or rng.random() < 0.2:
        arguments += rng.choice((["m0"], ["m0"], ["m0", "m1"], ["m0", "u1"]))
        program.has_global = rng.random() < 0.2
    if "for" in menu and rng.random() < 0.3:
        arguments.append("x0")
    builder = _Builder(rng, menu, "x0" in arguments, tags="attributes" in themes)
    outer = [GLOBAL] * program.has_global
    if "helper" in menu:
        simple = [name for name in menu if name not in ("helper", "parallel", "for")]
        inner = _Builder(rng, [*simple, "division"], unbounded=False, tags=False)
        program.helper = inner.block(outer, ["v8", "m9"], rng.randint(1, 2), "v", depth=1)
    results = rng.choice(("v", "vv", "vm" if "alloc" in menu else "v"))
    visible = [name for name in arguments if name != "x0"]
    program.body = builder.block(outer + visible, [], rng.randint(2, 5), results, depth=0)
    program.body.arguments = arguments
    if "attributes" in themes:
        program.attributes = {a for a in possible_attributes(program) if rng.random() < 0.3}
    return program


def possible_attributes(program):
    kinds = {"b": "noundef", "v": "noundef", "m": "noalias", "u": "noalias"}
    return [(name, kinds[name[0]]) for name in program.body.arguments if name[0] in kinds]


class _Builder:
    def __init__(self, rng, menu, unbounded, tags):
        self.rng, self.menu, self.unbounded = rng, menu, unbounded
        self.tags = 0.3 if tags else 0.02
        self.drawn = []

    def block(self, outer, arguments, count, results, depth):
        rng, scope, ops = self.rng, outer + arguments, []

        def add(name, operands, result="", detail="", regions=()):
            op = Op(name, operands, result and fresh(rng, result), detail, list(regions))
            op.tagged = name not in ("call", "pure", "helper") and rng.random() < self.tags
            ops.append(op)
            self.drawn.append(op)
            scope.extend([op.result] * bool(result))
            return op.result

        if arguments and arguments[0][0] == "x" and rng.random() < 0.6:
            add("cast", arguments[:1], "v")
        for _ in range(count):
            # A repeated op gives the edits something to merge.
            known = {*scope, *CONSTANTS}
            again = [op for op in self.drawn if not op.regions and known.issuperset(op.operands)]
            if again and rng.random() < 0.12:
                op = rng.choice(again)
                add(op.name, list(op.operands), op.result[:1], op.detail)
            else:
                self.draw(add, scope, depth)
        return Block(arguments, ops, [pick(rng, scope, type_) for type_ in results])

    def draw(self, add, scope, depth):
        rng = self.rng

        def values(*types):
            return [pick(rng, scope, type_) for type_ in types]

        def place():
            [memref] = values("mus")
            if memref[0] != "m":
                return [memref, "x_0"]
            return [memref, add("cast", values("b"), "x") if rng.random() < 0.1 else values("x")[0]]

        def region(arguments, results):
            return self.block(scope, arguments, rng.randint(1, 3 - depth), results, depth + 1)

        nested = {0: (), 1: ("parallel",)}.get(depth, ("parallel", "for", "if"))
        name = rng.choice([name for name in self.menu if name not in nested])
        result = rng.choice(("v", "v", ""))
        match name:
            case "arithmetic":
                name = rng.choice(ARITHMETIC)
                add(name, values("v", "v"), "v", rng.choice(FLAGS) if name in FLAGGED else "")
            case "division":
                add(rng.choice(DIVISIONS), values("v", "v"), "v")
            case "cmpi":
                add(name, values("v", "v"), "b", rng.choice(list(PREDICATES)))
            case "select":
                add(name, values("b", "v", "v"), "v")
            case "maxnumf":
                if rng.random() < 0.2:
                    add("select", [*values("b"), "f_0", "f_1"], "f")
                zero = add(name, rng.choice((["f_0", "f_1"], values("f", "f"))), "f")
                signs = [add("cast", [add("sign", [zero], "b")], "v") for _ in range(2)]
                if rng.random() < 0.7:
                    add("xori", signs, "v")
            case "call":
                memory = any(value[0] == "m" for value in scope)
                types = rng.choice(((), ("v",), *[("mus",)] * 2 * memory))
                result = "m" if memory and depth == 0 and rng.random() < 0.2 else result
                add(name, values(*types), result, rng.choice("ffg"))
            case "pure" | "helper":
                add(name, values("v") if name == "pure" else values("v", "m"), "v")
            case "print" | "assert" | "dealloc":
                add(name, values({"print": "v", "assert": "b", "dealloc": "m"}[name]))
            case "alloc":
                memref = add(rng.choice(("alloc", "alloc" if depth else "alloca")), [], "m")
                for index in rng.sample(("x_0", "x_1"), rng.randint(0, 2)):
                    add("store", [*values("v"), memref, index])
            case "subview":
                add(name, values("m", "x"), "s")
            case "load":
                add(name, place(), "v")
            case "store":
                where = place()
                add(name, values("v") + where)
                # Whether this load still sees the store is what most of the model is about.
                if rng.random() < 0.3:
                    self.draw(add, scope, depth)
                    add("load", list(where), "v")
            case "atomic":
                add(name, values("v") + place(), "v", rng.choice(("addi", "assign", *COMBINERS)))
            case "if":
                otherwise = region([], result) if rng.random() < 0.4 else None
                regions = [region([], result), otherwise or Block([], [], values(*result))]
                add(name, values("b"), result, regions=regions)
            case "for" | "parallel":
                count = rng.choice(("x_2", "x_2", "x_2", "x_3"))
                if name == "for" and self.unbounded:
                    count = "x0"
                elif rng.random() < (0.4 if name == "for" else 0.1):
                    count = add("cast", values("v"), "x")
                carried = result if name == "for" else ""
                body = region([fresh(rng, type_) for type_ in "x" + carried], result)
                combiner = rng.choice(COMBINERS) if result else ""
                if carried and rng.random() < 0.6:
                    body.ops.append(Op(combiner, body.arguments[1:] + body.yields, fresh(rng, "v")))
                    body.yields = [body.ops[-1].result]
                detail = combiner if name == "parallel" else ""
                add(name, [count, *values(*result)], result, detail, [body])
