"""Scripts that have to end the same on a view as on a plain copy."""

from typing import Any

from wasmit import obj, warn


def inspect(data: Any) -> Any:
    mapping, items = data["map"], data["list"]
    return ["a" in mapping, mapping.get("z"), len(mapping), items[1:], items.index(items[1])]


def combine(data: Any) -> Any:
    mapping, items = data["map"], data["list"]
    data["map"] |= {"c": 3}
    data["list"] += [4]
    return [{**mapping}, mapping | {"a": 2}, [0] + items + [5], mapping is data["map"]]


def ends(data: Any) -> Any:
    items = data["list"]
    items.append({"name": "d"})
    items.insert(-1, "x")
    return [items.pop(0), items.pop(), data["map"].pop("inner")]


def slices(data: Any) -> None:
    data["list"][1:2] = ["x", "y"]
    del data["list"][::2]


def sort(data: Any) -> None:
    data["list"].sort(key=lambda item: item["name"])


def reverse(data: Any) -> None:
    data["list"].reverse()


def held_while_shifted(data: Any) -> None:
    held = data["list"][1]
    data["list"].insert(0, {"name": "first"})
    held["changed"] = True


def held_while_filtered(data: Any) -> Any:
    held = data["list"][2]
    data["list"] = [item for item in data["list"] if item["name"] != "c"]
    held["changed"] = True
    return data["list"][1]["changed"]


def rename(data: Any) -> None:
    inner = data["map"]["inner"]
    data["renamed"] = data.pop("map")
    inner["b"] = 3


def changed_after_assigning(data: Any) -> None:
    fresh: Any = {"list": []}
    data["fresh"] = fresh
    fresh["list"].append(1)
    data["fresh"]["other"] = 2
    fresh["last"] = 3


SCRIPTS = [inspect, combine, ends, slices, sort, reverse]
SCRIPTS += [held_while_shifted, held_while_filtered, rename, changed_after_assigning]


def compare_views() -> None:
    for script in SCRIPTS:
        name = script.__name__
        obj.at(name).set(obj["data"])
        actual, expected = ([script(data), data] for data in [obj[name], obj["data"].copy()])
        if actual != expected:
            warn(f"{name} gave {actual}, not {expected}")
        del obj[name]
    warn("every script agrees")
