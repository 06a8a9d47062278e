import pytest

from foldcheck.downstream.definitions import predicates
from foldcheck.ir import parse_attribute, parse_type

SHAPED = "::llvm::cast<::mlir::ShapedType>($_self)"
OF_BYTES = (
    "[](::mlir::Type elementType) { return elementType.isSignlessInteger(8); }"
    f"({SHAPED}.getElementType())"
)
CLASSES = {"demo::BoxType": frozenset({"!demo.box"})}


@pytest.mark.parametrize(
    ("cpp", "answers"),
    [
        ("$_self.isF32() || $_self.isIndex()", {"f32": True, "index": True, "i64": False}),
        (OF_BYTES, {"vector<2xi8>": True, "tensor<?xsi8>": False}),
        (f"{SHAPED}.getShape() == ::llvm::ArrayRef<int64_t>({{2, 3}})", {"vector<2x3xi1>": True}),
        ("::llvm::isa<::mlir::demo::BoxType>($_self)", {"!demo.box<i8>": True, "!demo.b": False}),
        ("isMine($_self) && !$_self.isF32()", {"i8": None, "f32": False}),
        ("isMine($_self) || $_self.isF32()", {"i8": None, "f32": True}),
        ("$_self ? a : b", {"i8": None}),
    ],
)
def test_a_constraint_holds_fails_or_is_left_to_the_engine(cpp, answers):
    holds = predicates.test_of(cpp, CLASSES)
    assert {text: holds(parse_type(text)) for text in answers} == answers


def test_a_constraint_on_an_attribute():
    cpp = "::llvm::is_contained({4, 16}, ::llvm::cast<::mlir::IntegerAttr>($_self).getInt())"
    holds = predicates.test_of(cpp, {})
    assert [holds(parse_attribute(text)) for text in ("4 : i32", "8 : i32")] == [True, False]


def test_no_text_of_a_constraint_is_run(tmp_path):
    holds = predicates.test_of(f"open('{tmp_path}/made', 'w')", {})
    assert holds(parse_type("i8")) is None
    assert not (tmp_path / "made").exists()
