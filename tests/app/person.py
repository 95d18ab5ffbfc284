"""Uses the app through its messages, as the page does, and with no browser."""

import json
from itertools import count

from logit_xl.app.session import Session

CONTROLS = ("Button", "Tick", "Pick", "Entry", "Slider")
_ids = count()


def walk(blocks):
    for block in blocks:
        yield block
        yield from walk(block.get("blocks", ()))


class Person:
    def __init__(self):
        self.session, self.files, self.steps = Session(), {}, []
        self.choices = {"study": {}, "settings": {}, "screen": "data"}
        self.ask()

    def ask(self, **more):
        request, content = json.loads(json.dumps(self.choices | more)), None
        while "needs" in (answer := self.session.answer(request, content, self.steps.append))[0]:
            request["attached"] = {key: answer[0]["needs"][key] for key in ("id", "name", "size")}
            content = self.files.get(request["attached"]["id"], b"")
        self.reply, self.download = json.loads(json.dumps(answer[0], allow_nan=False)), answer[1]
        self.choices["study"] = self.reply["study"]
        assert "met a fault of its own" not in self.text
        return self

    def act(self, action, **entered):
        if action["do"] == "edit":
            return self.ask(edits=[action | entered])
        if action["do"] == "save":
            return self.ask(save=action["name"])
        if action["do"] == "go":
            self.choices["screen"] = action["name"]
        elif action["do"] == "set":
            value = entered.get("entered", action.get("value"))
            self.choices["settings"] |= {action["name"]: value} if action["name"] else value
        return self.ask()

    def go(self, screen):
        return self.act({"do": "go", "name": screen})

    def open(self, name, content, use="data"):
        source = {"id": str(next(_ids)), "name": name, "size": len(content)}
        self.files[source["id"]] = content
        return self.act({"do": "edit", "name": "file", "about": use}, entered=source)

    def type(self, **texts):
        return self.ask(
            edits=[{"name": "text", "about": key, "entered": text} for key, text in texts.items()]
        )

    @property
    def blocks(self):
        return list(walk([*self.reply["notices"], *self.reply["blocks"], *self.reply["beside"]]))

    @property
    def text(self):
        return "\n".join(f"{one.get('lead', '')} {one.get('text', '')}".strip() for one in self.blocks)

    @property
    def typed(self):
        return self.choices["study"]["model"], self.choices["study"]["options"]

    @property
    def figures(self):
        """Each number that has a formula, with that formula in full."""
        found = [one["figure"] for one in self.blocks if one["type"] == "Result"]
        found += [cell for one in self.blocks for row in one.get("rows", ()) for cell in row]
        return [(one, self.reply["model"].join(one["formula"])) for one in found if "formula" in one]

    def control(self, name, within=None):
        blocks = self.blocks
        if within:
            blocks = walk([one for one in blocks if one.get("key") == within])
        named = [one for one in blocks if one["type"] in CONTROLS and name in (one.get("label"), one["text"])]
        assert named, f"No control {name!r} in:\n{self.text}"
        return named[0]

    def click(self, name, within=None):
        control = self.control(name, within)
        return self.act(
            control["action"], **{"entered": not control["ticked"]} if "ticked" in control else {}
        )

    def enter(self, name, text):
        """Type into a box, or pick from a list by the words that it shows."""
        control = self.control(name)
        value = {words: value for value, words in control["choices"]}[text] if "choices" in control else text
        return self.act(control["action"], entered=value)

    def wander(self, random):
        """Use any control on the screen, or go to another."""
        controls = [one for one in self.blocks if one["type"] in CONTROLS and one["action"]["do"] != "pick"]
        if not controls or random.random() < 0.15:
            screens = "columns columns columns questions summary what_if subgroups tables decision take_away"
            return self.go(random.choice(screens.split()))
        control = random.choice(controls)
        entered = {
            "Button": [None],
            "Tick": [not control.get("ticked")],
            "Pick": [value for value, _ in control.get("choices", ())],
            "Entry": [*control.get("suggestions", ()), "", "2", "0.5", "a, b; c"],
            "Slider": list(map(str, control.get("stops", ()))),
        }[control["type"]]
        self.last = control, (value := random.choice(entered))
        return self.act(control["action"], **{} if value is None else {"entered": value})
