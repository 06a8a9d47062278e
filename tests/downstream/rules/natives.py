from foldcheck import native


@native("IsZero")
def is_zero(c):
    return c == 0


@native("IsPowerOfTwo")
def is_power_of_two(c):
    return (c != 0) & (c & (c - 1) == 0)


@native("IsNonNegative")
def is_non_negative(value):
    return value.sge(0)


@native("Log2")
def log2(c):
    return c.cttz()


@native("Sum")
def total(a, b):
    return a + b


@native("One")
def one(type):
    return 1


@native("Swapped")
def swapped(predicate):
    return predicate.translate(str.maketrans("lg", "gl"))
