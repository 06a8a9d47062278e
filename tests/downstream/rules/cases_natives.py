from foldcheck import IntLike, Op, attribute, integer, native, operand, result, same_type


class AddImmediate(Op, name="ruled.add_immediate"):
    T = same_type(IntLike)
    source, out = operand(T), result(T)
    amount = attribute(integer(0, 1, 3))

    def meaning(self, ctx, x):
        return x + self.amount


IsZero = native("IsZero")(lambda c: c == 0)
IsNever = native("IsNever")(lambda c: c != c)
IsMask = native("IsMask")(lambda c: (c & (c + 1) == 0) & (c != -1))
NonNegative = native("NonNegative")(lambda value: value.sge(0))
HasNsw = native("HasNsw")(lambda op: "nsw" in op.attribute("overflowFlags"))
Half = native("Half")(lambda c: (c & 1 == 0, c.shrui(1)))
Next = native("Next")(lambda c: c + 1)
Common = native("Common")(lambda a, b: a & b)
Either = native("Either")(lambda a, b: a | b)
Zero = native("Zero")(lambda type: 0)
Two = native("Two")(lambda type: 2)
Doubled = native("Doubled")(lambda root, x: root.replace(x + x))
Misspelt = native("Misspelt")(lambda c: c.is_zero())
NoCondition = native("NoCondition")(lambda c: c + 1)
