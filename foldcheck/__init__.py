"""Find wrong folds in MLIR-style compilers. Names load on first use, so importing this is free."""

from foldcheck.lazy import exports

__all__, __getattr__ = exports(
    __name__,
    {
        **{
            f".api.{name}": name for name in ("check", "compare", "fuzz", "ops", "replay", "verify")
        },
        ".api.prove": "prove",
        ".campaign.results": "Finding Report",
        ".dialects": """
            Op Context Builder Discard operand operands optional_operand result results attribute
            region same_type same_shape element_of Types OneOf IntLike FixedIntLike FloatLike
            BoolLike AnyInteger AnyScalar AnyVector AnyTensor AnyMemRef AnyType
        """,
        ".engines.embedded": "Rewriter",
        ".errors": "FoldcheckError",
        ".oracles": "oracles",
        ".protocol.constants": "Adaptor Constant constant_attr constant_of fold_lanes",
        ".protocol.fold_engine": "FoldContext FoldEngine Form Hook Hooks",
        ".protocol.results": "FoldResults IN_PLACE KEEP ProtocolError",
        ".protocol.verdicts": "Verdict",
        ".strategies": "strategies",
        ".terms": "Int Shaped",
        ".terms.floats": "Float",
    },
)
