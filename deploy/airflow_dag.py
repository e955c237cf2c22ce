"""Builds the Chronoglot timelines every night. For Airflow 3; copy it into the DAGs folder."""

import datetime as dt

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Context

try:
    from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
except ImportError:  # Where the first releases of Airflow 3 have them.
    from airflow.exceptions import AirflowFailException, AirflowSkipException

# A wrong call or unusable input, and a degraded build. A retry would end in the same way.
FINAL_STATUSES = (2, 3)


class ChronoglotOperator(BashOperator):
    """Fails with no retry on the statuses that `BashOperator` would skip on."""

    def execute(self, context: Context) -> object:
        try:
            return super().execute(context)
        except AirflowSkipException as ended:
            raise AirflowFailException(str(ended).removesuffix(" Skipping.")) from None


with DAG(
    "chronoglot_nightly",
    schedule="0 3 * * *",
    start_date=dt.datetime(2025, 1, 1, tzinfo=dt.UTC),
    catchup=False,
    max_active_runs=1,
):
    ChronoglotOperator(
        task_id="timeline",
        # Values travel in the environment, so that the shell never reads them as code.
        bash_command='exec "$COMMAND" timeline --strict --config "$CONFIG" --today "$TODAY"',
        env={
            "COMMAND": "{{ var.value.get('chronoglot_command', 'chronoglot') }}",
            "CONFIG": "{{ var.value.chronoglot_config }}",
            # A run that is started by hand has no logical date.
            "TODAY": "{{ (dag_run.logical_date or dag_run.run_after) | ds }}",
        },
        append_env=True,
        skip_on_exit_code=FINAL_STATUSES,
        retries=2,
        retry_delay=dt.timedelta(minutes=15),
        execution_timeout=dt.timedelta(hours=8),
    )
