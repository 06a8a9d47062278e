"""The names of functions that LLVM may know the meaning of, though they are only declared."""

import re

_MATH = (
    "a?(?:sin|cos|tan)h?|atan2|(?:sin|cos|sincos)pi|sincos|exp(?:2|10|m1)?|i?log(?:2|10|1p|b)?|pow"
    "|sqrt|cbrt|hypot|erfc?|[lt]gamma|[fc]abs|fdim|fma|fmin|fmax|fm(?:in|ax)imum_num|fmod|modf"
    "|remainder|remquo|ceil|floor|trunc|l{0,2}(?:round|rint)|roundeven|nearbyint|copysign|ldexp"
    "|frexp|scalbl?n|nan|nextafter|nexttoward"
)
_NAMES = re.compile(
    rf"(?:__)?(?:{_MATH})[fl]?(?:_finite|_stret)?"
    r"|__\w+_chk|__cxa_\w+|__kmpc_\w+|_Z(?:n[wa]|d[la])\w+"
    r"|str(?:n?(?:len|cpy|cat|cmp|casecmp|dup)|l(?:cpy|cat)|r?chr|c?spn|pbrk|str|coll|xfrm|to\w+)"
    r"|stpn?cpy|wcsn?len|mem(?:[cp]?cpy|move|set\w*|cmp|r?chr|align)|b(?:cmp|copy|zero)"
    r"|v?(?:f|s|sn)?i?(?:printf|scanf)|f?(?:puts|putc|gets|getc)(?:_unlocked)?|(?:put|get)char"
    r"|f(?:write|read)(?:_unlocked)?|f(?:open|close|flush)|perror"
    r"|(?:m|c|re|v|aligned_)alloc|realloc(?:f|array)|posix_memalign|free"
    r"|ato(?:f|i|ll?)|l{0,2}abs|f[fl]sl{0,2}|isascii|isdigit|toascii|(?:hton|ntoh)[ls]"
    r"|abort|_?[eE]xit|atexit"
)


def is_of_the_c_library(name: str) -> bool:
    return _NAMES.fullmatch(name) is not None
