"""The conformance policy in Python."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Any

import wasmit
from views import compare_views
from wasmit import ContainerType, Deny, HostError, cluster, containers, obj, request, warn

runs = count(1)


@dataclass
class Owner:
    team_name: str
    id: int


@wasmit.export
@dataclass
class Conformance(wasmit.Policy):
    """Shows that the SDK conforms"""

    RULES = wasmit.PODS_AND_WORKLOADS

    greeting: Annotated[str, "What to say."]
    owners: list[Owner]
    retries: int = 3
    expression: wasmit.Cel | None = None

    def check(self) -> None:
        if not self.greeting:
            raise ValueError("the greeting is empty")

    def mutate(self) -> Deny | None:
        behaviour: Callable[[], Deny | None] = getattr(self, f"on_{user()}", lambda: None)
        return behaviour()

    def validate(self) -> Deny | None:
        if user() == "fresh":
            warn(f"validate is run {next(runs)}")
        if user() != "judge":
            return None
        warn("look out ⚠")
        return Deny("no such image", containers()[0].at("image"), obj.at("data", "text"))

    def on_read(self) -> None:
        data = obj["data"]
        keys = ["text", "boolean", "number", "nothing", "list", "map", "absent"]
        obj["found"] = {
            "kinds": [type(data.at(key).peek()).__name__[5:].lower() for key in keys],
            "text": data["text"],
            "boolean": data["boolean"],
            "number": data["number"],
            "keys": list(data["map"]),
            "length": len(data["list"]),
            "copy": data["map"].copy(),
            "byIndex": data["list"][-1],
            "byFields": data.at("named", {"name": "second"}, "value").get(),
        }

    def on_request(self) -> None:
        obj["found"] = {
            "operation": request["operation"],
            "old": wasmit.old_obj["data"]["text"],
            "oldContainer": containers(wasmit.old_obj)[0]["name"],
            "team": wasmit.namespace["metadata"]["labels"]["team"],
        }

    def on_workload(self) -> None:
        template, spec = wasmit.pod_template(), wasmit.pod_spec()
        assert template is not None and spec is not None
        template.setdefault("metadata", {}).setdefault("labels", {})["seen"] = "yes"
        spec["hostname"] = "host"
        for kind in ContainerType:
            for container in containers(types=[kind]):
                container.setdefault("workingDir", f"/{kind.name.lower()}/{container['name']}")

    def on_edit(self) -> None:
        data = obj["data"]
        data["text"] = "b"
        del data["boolean"]
        data.at("number").set_if_unset(0)
        data.at("nothing").set_if_unset("default")
        data.at("list").insert(0, "zero")
        data.at("list").append("four")
        data.at("map").merge({"a": {"merged": True}})
        data.at("map").merge_if_unset({"b": 2, "default": 2})
        data["named"][0]["value"] = 10
        data.at("named", {"name": "third"}, "value").set(3)
        data.at("new", "deep").set({})
        data.at("new").json_patch([{"op": "add", "path": "/deep/patched", "value": True}])

    def on_sign(self) -> None:
        for container in containers():
            container.at("env").merge([{"name": self.greeting, "value": "signed"}])

    def on_difference(self) -> None:
        obj.at("data").apply_difference({"number": 42}, {"number": 43})

    def on_refused(self) -> None:
        warn_of_error(lambda: request.at("name").set("other"))

    def on_keys(self) -> None:
        obj.setdefault("found", {}).update(obj["data"])

    def on_text(self) -> None:
        obj["found"] = obj["data"]["text"] + " ✓🦀"

    def on_integers(self) -> None:
        data = obj["data"]
        obj["found"] = {
            "copy": data.copy(),
            "sum": data["number"] + 2,
            "setting": self.owners[0].id,
        }

    def on_settings(self) -> None:
        team = self.owners[0].team_name
        obj["found"] = {"greeting": self.greeting, "retries": self.retries, "team": team}

    def on_library(self) -> None:
        image, compare = wasmit.parse_image("nginx:1.27"), wasmit.compare_quantities
        assert image and self.expression
        unrecognised = [wasmit.parse_image("?"), wasmit.quantity_value("?"), compare("?", 1)]
        obj["found"] = {
            "image": [image.registry, image.repository, image.tag],
            "value": wasmit.quantity_value("250m"),
            "order": [compare(quantity, 1) for quantity in ["999m", "1000m", "1Ki"]],
            "recognised": [answer is not None for answer in unrecognised],
            "evaluated": wasmit.evaluate(self.expression, factor=2),
        }

    def on_cluster(self) -> None:
        first = cluster.find("", "configmaps", "default", "first")
        obj["found"] = {
            "colour": first and first["data"]["colour"],
            "absent": cluster.find("", "configmaps", "default", "third") is None,
            "all": [found["metadata"]["name"] for found in cluster.find_all("", "configmaps")],
        }
        warn_of_error(lambda: cluster.find_all("", "secrets"))

    def on_fresh(self) -> None:
        warn(f"mutate is run {next(runs)}")

    def on_deny(self) -> Deny:
        return Deny("not today ✋")

    def on_error(self) -> None:
        raise SystemExit("out of luck")

    def on_crash(self) -> None:
        raise RuntimeError("boom")

    def on_spin(self) -> None:
        while True:
            next(runs)

    def on_garbage(self) -> None:
        first, copies = obj.copy(), 0
        for _ in range(100):
            copy = obj.copy()
            # Only the collector frees a cycle.
            copy["self"] = copy
            copies += copy["kind"] == "Pod"
        obj["found"] = {"copies": copies, "first": first["kind"]}

    def on_print(self) -> None:
        print("printed ✓")

    def on_random(self) -> None:
        obj["found"] = str(random.random())

    def on_views(self) -> None:
        compare_views()

    def on_late(self) -> None:
        labels: dict[str, str] = {}
        obj["metadata"]["labels"] = labels
        labels["team"] = "shop"

    def on_false(self) -> bool:
        return False


def user() -> Any:
    return request["userInfo"]["username"]


def warn_of_error(attempt: Callable[[], object]) -> None:
    try:
        attempt()
    except HostError as error:
        warn(str(error))
