import builtins

_print = builtins.print


def log(*parts: object, **layout: object) -> None:
    _print("*", *parts)


print = comment = debug = log
