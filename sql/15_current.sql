-- Which results are current, and which of them are out of date.

-- The ledger of one asset, or with '*' those of all.
CREATE MACRO _ledger(asset) AS TABLE
FROM read_parquet(CASE WHEN asset = '*' THEN {every ledger} ELSE [in_workspace('ledger/' || asset || '/*.parquet')] END, hive_partitioning = false);

-- A result is current if it was the last entered for its topic, and its topic and reference still exist.
CREATE MACRO _ledger_rows(ledger) AS TABLE
SELECT entered.*,
    entry = max(entry) OVER (PARTITION BY asset, experiment, entered.dataset, entered.topic)
        AND coalesce(reference, -1) <= coalesce(last_reference, -2) AS is_current
FROM _ledger(ledger) AS entered
LEFT JOIN (SELECT dataset, topic, max(coalesce(reference, -1)) AS last_reference FROM tasks GROUP BY ALL) USING (dataset, topic);

CREATE VIEW _all_ledger_rows AS FROM _ledger_rows('*');

-- The content of the table of `wanted` that a ledger row came from.
CREATE MACRO _content_behind(behind, wanted) AS [each.content FOR each IN behind IF each.asset = wanted][1];

-- For each task, the keys that its results would have now. pipeline/status.py writes them, and holds the rule.
CREATE VIEW _status AS
FROM _objects('status/*.json', '{
    "experiment": "VARCHAR", "dataset": "VARCHAR", "changed": ["VARCHAR"],
    "tasks": [{"topic": "VARCHAR", "reference": "INTEGER", "keys": ["VARCHAR"], "changed": ["VARCHAR"]}]
}');

-- Ledger rows with `outdated_by`: the kinds of change, such as `reference`, by which a key behind them is no longer current.
CREATE MACRO _flagged(ledger) AS TABLE
WITH present AS (
    SELECT experiment, dataset, task.* FROM (SELECT experiment, dataset, unnest(tasks) AS task FROM _status)
), checked AS (
    SELECT entered.*, CASE
        WHEN list_has_all(coalesce(present.keys, []), [each.key FOR each IN behind IF each.key IS NOT NULL]) THEN []::VARCHAR[]
        WHEN len(present.changed) > 0 THEN present.changed
        WHEN len(whole.changed) > 0 THEN whole.changed
        ELSE ['earlier results']
    END AS outdated_by
    FROM _ledger_rows(ledger) AS entered
    LEFT JOIN _status AS whole ON whole.experiment = entered.experiment AND whole.dataset = entered.dataset
    LEFT JOIN present ON present.experiment = entered.experiment AND present.dataset = entered.dataset
        AND present.topic = entered.topic AND present.reference IS NOT DISTINCT FROM entered.reference
)
SELECT * REPLACE (CASE WHEN len(outdated_by) > 0 THEN list_append(flags, 'out of date') ELSE flags END AS flags) FROM checked;
