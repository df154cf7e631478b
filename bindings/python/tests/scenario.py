"""The runner for the scenario that every language shares. tests/scenario/check.py judges what it prints."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import recsys


class Stop(Exception):
    pass


def stop(_: recsys.Progress) -> None:
    raise Stop


def plain(answer: recsys.Answer) -> dict[str, Any]:
    return {
        "items": [{key: value for key, value in asdict(item).items() if value is not None} for item in answer],
        "slot": answer.slot,
        "model_version": answer.model_version,
        "unknown_ids": answer.unknown_ids,
    }


class Runner:
    def __init__(self) -> None:
        self.engines: dict[str, recsys.Engine] = {}
        self.exported = b""

    def run(self, step: dict[str, Any]) -> object:
        call, name, options = step["call"], step.get("engine", "main"), step.get("options", {})
        if call == "version":
            return recsys.__version__
        if call == "open":
            self.engines[name] = recsys.open(step.get("path"), **options)
            return None

        engine = self.engines[name]
        method = getattr(engine, call, None)
        match call:
            case "configure":
                engine.configure(**step["changes"])
            case "import":
                with engine.import_begin(**options) as load:
                    for batch in step["batches"]:
                        load.append(batch)
                    if step.get("abort"):
                        load.abort()
                return load.report
            case "scan":
                return list(engine.scan(**options))
            case "train":
                return engine.train(progress=stop if step.get("cancel") else None, **options)
            case "evaluate":
                return engine.evaluate(self.engines[step["test"]] if "test" in step else None, **options)
            case "export_model" if "path" not in step:
                self.exported = engine.export_model_bytes(**options)
            case "import_model" if "path" not in step:
                return engine.import_model_bytes(self.exported, **options)
            case "put_items" | "put_users" if method:
                method((row["id"], row.get("attributes")) for row in step["rows"])
            case "recommend" | "predict" if method:
                return plain(method(**step.get("request", {})))
            case "recommend_batch" | "predict_batch" if method:
                return [plain(answer) for answer in method(step["requests"])]
            case _:
                names = step.keys() & {"events", "items", "users", "into", "path", "slot", "rules"}
                return getattr(engine, call)(**{key: step[key] for key in names}, **options)
        return None


def main(scenario: str) -> None:
    runner = Runner()
    for step in json.loads(Path(scenario).read_bytes()):
        try:
            line = {"ok": runner.run(step)}
        except Stop:
            line = {"error": {"status": recsys.Status.CANCELLED, "key": "", "row": -1, "message": "stopped"}}
        except recsys.Error as error:
            row = -1 if error.row is None else error.row
            line = {"error": {"status": error.status, "key": error.key or "", "row": row, "message": str(error)}}
        print(json.dumps(line))


if __name__ == "__main__":
    main(sys.argv[1])
