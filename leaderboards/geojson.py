"""A network's flows as GeoJSON, for a GIS."""

import numpy as np
import pandas as pd

from ..scenarios.congestion.facts import NetworkMap


def as_geojson(flows: pd.DataFrame, network: NetworkMap) -> str:
    """A straight line for each row of `Results.flows`, in the nodes' own coordinates."""
    ends = np.array(network.positions)[np.column_stack([network.tails, network.heads])].tolist()
    rows = flows.to_json(orient="records", lines=True, double_precision=12).splitlines()
    features = (
        f'{{"type":"Feature","properties":{row},'
        f'"geometry":{{"type":"LineString","coordinates":{ends[link]}}}}}'
        for row, link in zip(rows, flows["link"].tolist(), strict=False)
    )
    return '{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n"
