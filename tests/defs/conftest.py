import dagster as dg
import pytest

from tls_assets.defs.automation import nightly, on_change
from tls_assets.defs.definitions import defs
from tls_assets.defs.instance import open_instance
from tls_assets.defs.new_experiment import new_experiment
from tls_assets.defs.partitions import NAME, register
from tls_assets.experiment.loading import specs
from tls_assets.pipeline.registry import Partition
from tls_assets.warehouse.workspace import Workspace


class Ui:
    """What the UI and its daemon do, on a real instance but in this process."""

    def __init__(self, tls, instance):
        self.tls, self.instance, self.run_keys = tls, instance, set()

    def listed(self):
        return self.instance.get_dynamic_partitions(NAME)

    def has_run(self, source, *settings, name="e"):
        """Leaves what a finished run would, without Dagster's bookkeeping."""
        register(Workspace(), self.instance, Partition(specs(str(source), settings, name)[0], "d"))
        self.tls.compute(source, *settings, name=name)

    def materialize(self, key, assets=None, topics=(), tags=None):
        self.instance.add_dynamic_partitions(NAME, [key])
        return defs.resolve_job_def("timeline").execute_in_process(
            {"resources": {"pipeline": {"config": {"topics": list(topics)}}}, "loggers": QUIET},
            instance=self.instance,
            partition_key=key,
            asset_selection=assets and [dg.AssetKey(asset) for asset in assets],
            tags=tags,
            raise_on_error=False,
        )

    def launchpad(self, **config):
        run_config = {"ops": {"experiment": {"config": config}}, "loggers": QUIET}
        return new_experiment.execute_in_process(run_config, instance=self.instance, raise_on_error=False)

    def tick(self):
        """The keys that the sensor launches, or else its reason. Like the daemon, it takes a run key only once."""
        result = on_change.evaluate_tick(
            dg.build_sensor_context(instance_ref=self.instance.get_ref(), definitions=defs)
        )
        self.requests = [request for request in result.run_requests if request.run_key not in self.run_keys]
        self.run_keys |= {request.run_key for request in self.requests}
        return [request.partition_key for request in self.requests] or result.skip_message

    def obey_sensor(self):
        (key,) = self.tick()
        return self.materialize(key, tags={**self.requests[0].tags, "dagster/sensor_name": on_change.name})

    def tonight(self):
        context = dg.build_schedule_context(instance=self.instance, repository_def=defs.get_repository_def())
        return [request.partition_key for request in nightly.evaluate_tick(context).run_requests]

    @staticmethod
    def cause(result):
        """The text that a failed run's page opens on."""
        return result.get_step_failure_events()[0].step_failure_data.error


QUIET = {"console": {"config": {"log_level": "CRITICAL"}}}


@pytest.fixture
def ui(tls):
    with open_instance(Workspace(create=True)) as instance:
        yield Ui(tls, instance)
