"""What the service counts, for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from vmmr.server.guards import Admission


class Metrics:
    def __init__(self, admission: Admission) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("vmmr_requests", "Calls of /predict", ["status"], registry=own)
        self.seconds = Histogram(
            "vmmr_request_seconds", "The time of those that succeed", registry=own
        )
        self.vehicles = Counter("vmmr_vehicles", "Vehicles answered", ["label"], registry=own)
        under_way = Gauge("vmmr_requests_under_way", "Being read or answered", registry=own)
        under_way.set_function(lambda: admission.count)
        ProcessCollector(registry=own)
