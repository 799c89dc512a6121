"""The yield of B in a batch reaction A -> B -> C, with made-up rate constants.

Reads a recipe as JSON from standard input and prints the answer as JSON.
"""

import json
import math
import sys

# The boiling point in °C, and how much the solvent speeds up the first step.
SOLVENTS = {"water": (100, 0.6), "ethanol": (78, 1.5), "toluene": (111, 1.0)}


def rate(at_60_celsius: float, activation_kelvin: float, celsius: float) -> float:
    """An Arrhenius rate constant, per minute."""
    return at_60_celsius * math.exp(activation_kelvin * (1 / 333.15 - 1 / (celsius + 273.15)))


def answer(solvent: str, temperature: float, minutes: float) -> dict[str, float | str]:
    boiling_point, speed_up = SOLVENTS[solvent]
    if temperature > boiling_point:
        return {"failed": f"{solvent} boils"}
    forming = speed_up * rate(0.02, 8000, temperature)
    decaying = rate(0.01, 5000, temperature)
    decays = math.exp(-forming * minutes) - math.exp(-decaying * minutes)
    return {"yield": 100 * forming / (decaying - forming) * decays}


if __name__ == "__main__":
    print(json.dumps(answer(**json.load(sys.stdin))))
