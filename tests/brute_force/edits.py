"""Edits of the kind that compilers make, with none of the checks that make them right.

An edit changes the op at a site in place. It may do nothing, or leave an invalid program.
"""

from dataclasses import replace
from typing import NamedTuple

from tests.brute_force import generator
from tests.brute_force.generator import fresh, pick
from tests.brute_force.programs import CALLS, COMBINERS, GLOBAL, LOOPS, Block, Op, Program
from tests.brute_force.values import PREDICATES

EDITS = []


class Site(NamedTuple):
    program: Program
    block: Block
    index: int
    earlier: list  # The ops that dominate this one.
    scope: list

    def put(self, *ops, value=None):
        """Puts `ops` in the place of this op, and `value` in the place of its result."""
        old = self.block.ops[self.index].result
        self.block.ops[self.index : self.index + 1] = ops
        if value:
            _substitute(self.block, old, value)


def edited(rng, program):
    """A copy of `program` with one edit tried on it."""
    helper = program.helper and _copy(program.helper, {})
    program = Program(_copy(program.body, {}), helper, program.has_global, set(program.attributes))
    sites = [
        site
        for body in filter(None, (program.body, helper))
        for site in _sites(program, body, [], [GLOBAL] * program.has_global)
    ]
    present = {site.block.ops[site.index].name for site in sites}
    fitting = [edit for edit in EDITS if (present & edit.names if edit.names else present)]
    for edit in rng.choices(fitting, [edit.weight for edit in fitting]) if fitting else ():
        names = edit.names or present
        site = rng.choice([site for site in sites if site.block.ops[site.index].name in names])
        edit(rng, site, site.block.ops[site.index])
    return program


def _sites(program, block, earlier, scope):
    scope = scope + block.arguments
    for index, op in enumerate(block.ops):
        yield Site(program, block, index, earlier, scope)
        for region in op.regions:
            yield from _sites(program, region, earlier, scope)
        earlier, scope = [*earlier, op], scope + [op.result] * bool(op.result)


def _copy(block, names, rng=None):
    """A copy that uses `names` for values. With `rng`, what it defines gets fresh names."""

    def define(name):
        if rng and name and name not in names:
            names[name] = fresh(rng, name[0])
        return names.get(name, name)

    arguments, ops = [define(name) for name in block.arguments], []
    for op in block.ops:
        operands = [names.get(name, name) for name in op.operands]
        regions = [_copy(region, names, rng) for region in op.regions]
        ops.append(replace(op, operands=operands, regions=regions, result=define(op.result)))
    return Block(arguments, ops, [names.get(name, name) for name in block.yields])


def _uses(block):
    """The lists of operands in a block, at any depth."""
    for op in block.ops:
        yield op.operands
        for region in op.regions:
            yield from _uses(region)
    yield block.yields


def _substitute(block, old, new):
    for names in _uses(block):
        names[:] = [new if name == old else name for name in names]


def _edit(*names, weight=1):
    def register(edit):
        edit.names, edit.weight = set(names), weight
        EDITS.append(edit)
        return edit

    return register


@_edit(weight=4)
def swap(rng, site, op):
    ops = site.block.ops
    ops.insert(rng.randrange(len(ops)), ops.pop(site.index))


@_edit()
def delete(rng, site, op):
    site.put()


@_edit(weight=2)
def duplicate(rng, site, op):
    """Runs the op again, maybe later, for some of the uses of its result."""
    [twin] = _copy(Block([], [op], []), {}, rng).ops
    position = rng.randint(site.index + 1, len(site.block.ops))
    for names in _uses(Block([], site.block.ops[position:], site.block.yields)):
        names[:] = [twin.result if n == op.result and rng.random() < 0.6 else n for n in names]
    site.block.ops.insert(position, twin)


@_edit(weight=6)
def merge(rng, site, op):
    for other in site.earlier:
        if replace(other, result=other.result[:1]) == replace(op, result=op.result[:1]):
            return site.put(value=other.result)
    return None


@_edit("if", *LOOPS, weight=4)
def hoist(rng, site, op):
    """Moves an op out of a region, to before it or behind it. Out of `if`, that speculates."""
    ops = rng.choice(op.regions).ops
    if ops:
        moved = ops.pop(rng.randrange(len(ops)))
        site.put(*rng.choice(((moved, op), (moved, op), (op, moved))))


@_edit("if", *LOOPS, weight=3)
def sink(rng, site, op):
    if site.index:
        moved = site.block.ops.pop(rng.randrange(site.index))
        rng.choice(op.regions).ops.insert(0, moved)


@_edit("if", weight=2)
def if_to_select(rng, site, op):
    then, otherwise = op.regions
    select = Op("select", op.operands + then.yields + otherwise.yields, op.result)
    site.put(*then.ops, *otherwise.ops, *[select] * bool(op.result))


@_edit("select")
def select_to_if(rng, site, op):
    regions = [Block([], [], [name]) for name in op.operands[1:]]
    site.put(Op("if", op.operands[:1], op.result, regions=regions))


@_edit("load", "atomic", weight=4)
def forward(rng, site, op):
    place = op.operands[-2:]
    stores = [other for other in site.earlier if other.name == "store"]
    stores = [store for store in stores if store.operands[1:] == place] or stores
    if stores:
        site.put(*[op] * (op.name == "atomic"))
        _substitute(site.block, op.result, stores[-1].operands[0])


@_edit()
def store_back(rng, site, op):
    """Adds a load, and maybe a store of what it read."""
    if any(name[0] in "mus" for name in site.scope):
        place, old = [pick(rng, site.scope, "mus"), "x_0"], fresh(rng, "v")
        added = [Op("load", place, old), Op("store", [old, *place])][: rng.randint(1, 2)]
        site.put(*rng.choice(([*added, op], [op, *added], [added[0], op, *added[1:]])))


@_edit("if", weight=3)
def predicate_store(rng, site, op):
    """A store under a condition becomes one that always runs, of the new value or the old."""
    ops = op.regions[0].ops
    if ops and ops[-1].name == "store":
        value, *place = ops.pop().operands
        old, new = fresh(rng, "v"), fresh(rng, "v")
        select = Op("select", [*op.operands, value, old], new)
        site.put(op, Op("load", place, old), select, Op("store", [new, *place]))


@_edit(*LOOPS, weight=3)
def change_loop_kind(rng, site, op):
    [body] = op.regions
    if op.name == "parallel":
        if op.result:
            body.arguments.append(fresh(rng, "v"))
            body.ops.append(Op(op.detail, body.arguments[1:] + body.yields, fresh(rng, "v")))
            body.yields = [body.ops[-1].result]
        op.name, op.detail = "for", ""
    elif not op.result:
        op.name = "parallel"
    elif body.ops and body.ops[-1].name in COMBINERS:
        last = body.ops.pop()
        body.arguments, body.yields = body.arguments[:1], last.operands[1:]
        op.name, op.detail = "parallel", last.name


@_edit(*LOOPS, weight=2)
def reverse(rng, site, op):
    [body] = op.regions
    old, body.arguments[0] = body.arguments[0], fresh(rng, "x")
    body.ops.insert(0, Op("mirror", [op.operands[0], body.arguments[0]], old))


@_edit(*LOOPS, weight=2)
def unroll(rng, site, op):
    if op.name == "parallel":
        change_loop_kind(rng, site, op)
    (count, *carried), [body], ops = op.operands, op.regions, []
    if count[1] == "_":
        for index in rng.choice((list, list, reversed))(range(int(count[2]))):
            copy = _copy(
                body, dict(zip(body.arguments, [f"x_{index}", *carried], strict=True)), rng
            )
            ops, carried = ops + copy.ops, copy.yields
        site.put(*ops, value=carried[0] if carried else None)


@_edit("for", weight=2)
def break_late_iteration(rng, site, op):
    """Changes what one iteration yields, which a proof must not miss for being late."""
    [body] = op.regions
    if op.result:
        test, new = fresh(rng, "b"), fresh(rng, "v")
        late = Op("cmpi", [rng.choice(("x_2", "x_3")), body.arguments[0]], test, "ult")
        body.ops += [late, Op("select", [test, body.arguments[1], *body.yields], new)]
        body.yields = [new]


@_edit("helper", weight=2)
def inline(rng, site, op):
    helper = site.program.helper
    copy = _copy(helper, dict(zip(helper.arguments, op.operands, strict=True)), rng)
    site.put(*copy.ops, value=copy.yields[0])


@_edit("atomic", weight=3)
def split_atomic(rng, site, op):
    (value, *place), new = op.operands, fresh(rng, "v")
    read = rng.choice(
        (Op("load", place, op.result), Op("atomic", ["v_0", *place], op.result, "ori"))
    )
    if op.detail == "assign":
        site.put(read, Op("store", op.operands))
    else:
        site.put(read, Op(op.detail, [op.result, value], new), Op("store", [new, *place]))


@_edit("load", "store", weight=0.5)
def make_atomic(rng, site, op):
    if op.name == "load":
        site.put(Op("atomic", ["v_0", *op.operands], op.result, "ori"))
    else:
        site.put(Op("atomic", op.operands, fresh(rng, "v"), "assign"))


@_edit("alloc", "alloca", weight=2)
def change_storage(rng, site, op):
    op.name = "alloca" if op.name == "alloc" else "alloc"
    if rng.random() < 0.6:
        ops = site.block.ops
        ops[:] = [o for o in ops if (o.name, o.operands) != ("dealloc", [op.result])]
        ops += [Op("dealloc", [op.result])] * (op.name == "alloc")


@_edit("load", "store", "atomic")
def access_through_view(rng, site, op):
    view = Op("subview", op.operands[-2:], fresh(rng, "s"))
    if view.operands[0][0] == "m":
        op.operands[-2:] = view.result, "x_0"
        site.put(view, op)


@_edit(weight=2)
def change_operand(rng, site, op):
    names = rng.choice([op.operands, site.block.yields])
    if names:
        index = rng.randrange(len(names))
        names[index] = pick(rng, site.scope, names[index][0])


@_edit(*generator.ARITHMETIC, "cmpi", "maxnumf")
def commute(rng, site, op):
    op.operands.reverse()


@_edit("maxnumf", "select", *generator.ARITHMETIC, *generator.DIVISIONS)
def fold_to_operand(rng, site, op):
    site.put(value=rng.choice(op.operands[-2:]))


@_edit(*generator.FLAGGED, "cmpi", "atomic", "call", weight=2)
def change_detail(rng, site, op):
    options = {"cmpi": list(PREDICATES), "atomic": ("assign", *COMBINERS), "call": "fg"}
    if op.name == "cmpi" and op.operands[0].startswith("x"):
        # The enumerator's signed comparison is that of `i2`, and an index is wider.
        options["cmpi"].remove("slt")
    op.detail = rng.choice(options.get(op.name, generator.FLAGS))


@_edit()
def change_attribute(rng, site, op):
    if rng.random() < 0.6:
        site.program.attributes ^= {rng.choice(generator.possible_attributes(site.program))}
    elif op.name not in CALLS:
        op.tagged = not op.tagged
