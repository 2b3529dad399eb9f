-- Every row that the leaderboard has had.

-- A row changes when a run enters scores, and when an import adds or removes a task. Each such change is a moment.
CREATE VIEW _moments AS
WITH runs AS (
    SELECT *, lead(imported) OVER (PARTITION BY experiment, dataset ORDER BY entry) AS next_imported
    FROM (SELECT DISTINCT experiment, dataset, entry, config, run_id, recorded_at, imported FROM _ledger('metrics'))
), imports AS (
    SELECT dataset, entry AS import_entry, any_value(recorded_at) AS imported_at, count(reference) AS tasks_total,
        list_sort(list(topic || '/' || reference) FILTER (reference IS NOT NULL)) AS task_names
    FROM _imports GROUP BY dataset, entry
)
SELECT experiment, dataset, entry AS last_entry, config, run_id, greatest(recorded_at, imported_at) AS recorded_at,
    tasks_total, task_names, entry || import_entry AS moment
FROM runs JOIN imports USING (dataset)
WHERE import_entry >= coalesce(imported, '') AND (next_imported IS NULL OR import_entry <= greatest(next_imported, imported))
QUALIFY task_names IS DISTINCT FROM lag(task_names) OVER (PARTITION BY experiment, dataset, entry ORDER BY import_entry);

CREATE VIEW _scored_history AS
SELECT entered.* EXCLUDE (run_id, recorded_at, is_current), moments.run_id, moments.recorded_at, moment, tasks_total
FROM _moments AS moments JOIN _flagged('metrics') AS entered USING (experiment, dataset)
WHERE entry <= last_entry
QUALIFY entry = max(entry) OVER (PARTITION BY experiment, dataset, moment, topic)
    AND entered.config = moments.config AND list_contains(task_names, topic || '/' || reference);

-- What warehouse/statistics.py averages: the tasks that count at each moment, and now, where `moment` is NULL.
CREATE VIEW _counted_tasks AS
SELECT experiment, dataset, moment, _hash_of_scores(topic, reference, content) AS scores,
    list(
        row(topic, reference, content, _content_behind(behind, 'reference'), [flag FOR flag IN flags IF flag <> 'out of date'])
        ORDER BY topic, reference
    ) AS tasks
FROM (FROM _scored_history UNION ALL BY NAME FROM _scored) WHERE content IS NOT NULL
GROUP BY experiment, dataset, moment;

CREATE VIEW leaderboard_history AS
WITH counted AS (
    SELECT experiment, dataset, moment, tasks_total, config, run_id, recorded_at, _all_flags(flags) AS task_flags
    FROM _scored_history WHERE content IS NOT NULL GROUP BY experiment, dataset, moment, tasks_total, config, run_id, recorded_at
), newest AS (
    SELECT experiment, dataset, max(moment) AS newest_moment FROM _moments GROUP BY ALL
)
SELECT experiment, dataset, tasks, tasks_total, ar1, ar2, date_f1, sa_score, sa_date_f1, sa_rouge1, sa_rouge2,
    sta_rouge1, sta_rouge2, ce, dace, unknown_verdicts,
    _printed(task_flags || _flag_if(tasks < tasks_total, 'part of the dataset') || stored.flags) AS flags,
    rouge_signature, sa_signature, config, run_id, recorded_at, moment = newest_moment AS is_current, ce_source
FROM counted JOIN _statistics('averages') AS stored USING (experiment, dataset, moment) JOIN newest USING (experiment, dataset)
ORDER BY dataset, experiment, moment;
