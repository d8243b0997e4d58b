import json
import sys
from pathlib import Path


def simulate(design):
    x, density = design["x"], {"al": 2.7, "ti": 4.5}[design["material"]]
    return {
        "mass": density * (sum(x) + design["gauge"]) + 0.1 * design["ribs"] + design["coated"],
        "stiffness": 10 * x[0] + design["skin"] + density * design["gauge"],
        "stress": design["load"] / (12 + 30 * x[1]),
        "cost": 3 * density + design["ribs"],
    }


if __name__ == "__main__":
    design = json.loads(Path(sys.argv[1]).read_text())
    if design["ribs"] > 6:
        sys.exit("the mesh is too coarse for so many ribs")
    Path(sys.argv[2]).write_text(json.dumps(simulate(design)))
