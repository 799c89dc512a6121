"""Methane and oxygen in an isothermal plug-flow bed of platinum, with Cantera's own mechanism.

Reads a recipe as JSON from standard input and prints the answer as JSON.
"""

import json
import sys

import cantera as ct

BED_LENGTH = 0.005  # m
CROSS_SECTION = 1e-4  # m²
PLATINUM_AREA = 3e4  # m² in a m³ of bed


def simulate(recipe: dict[str, float]) -> dict[str, float]:
    surface = ct.Interface("methane_pox_on_pt.yaml", "Pt_surf")
    gas = surface.adjacent["gas"]
    kelvin, pascal = recipe["temperature"] + 273.15, recipe["pressure"] * 1e5
    surface.TP = kelvin, pascal
    gas.TPX = kelvin, pascal, {name: recipe[name] for name in ("CH4", "O2", "AR")}
    fed = moles_per_kilogram(gas)

    bed = ct.FlowReactor(gas, energy="off", clone=True)
    bed.area = CROSS_SECTION
    bed.surface_area_to_volume_ratio = PLATINUM_AREA
    bed.mass_flow_rate = gas.density * recipe["velocity"] / 100 * CROSS_SECTION
    ct.ReactorSurface(surface, bed, clone=True)
    ct.ReactorNet([bed]).advance(BED_LENGTH)

    left = moles_per_kilogram(bed.phase)
    return {
        "hydrogen_yield": 100 * left["H2"] / (2 * fed["CH4"]),
        "co_selectivity": 100 * left["CO"] / (left["CO"] + left["CO2"]),
    }


def moles_per_kilogram(gas: ct.Solution) -> dict[str, float]:
    """Mass is conserved along the bed and moles are not, so inlet and outlet compare by mass."""
    return dict(zip(gas.species_names, gas.Y / gas.molecular_weights, strict=True))


def main() -> None:
    recipe = json.load(sys.stdin)
    try:
        print(json.dumps(simulate(recipe)))
    except ct.CanteraError as error:
        print(error, file=sys.stderr)
        print(json.dumps({"failed": "the solver did not converge"}))


if __name__ == "__main__":
    main()
