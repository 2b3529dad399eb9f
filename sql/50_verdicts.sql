-- People's labels on the judge's pairs, and CE and DACE by their source. The stage `verdicts` stores each matching.

CREATE VIEW labels AS
SELECT labeller, pair, arg_max(same, entry) AS same, max(recorded_at) AS recorded_at
FROM read_parquet(in_workspace('ledger/labels/*.parquet'), hive_partitioning = false)
GROUP BY labeller, pair;

-- CE and DACE of each task by one source alone: the judge, or a labeller. The leaderboard's combine them.
-- Where `labelled` is under `pairs`, the counts cover only part of the task.
CREATE VIEW content_equivalence AS
WITH sources AS (
    SELECT DISTINCT experiment, dataset, topic, reference, unnest(list_append(answered_by, 'judge')) AS source FROM verdicts
)
SELECT experiment, dataset, topic, reference, source,
    count(*) FILTER (list_contains(matched_by, source)) AS ce,
    count(*) FILTER (list_contains(matched_by, source) AND predicted_date = reference_date) AS dace,
    count(*) FILTER (list_contains(answered_by, source)) AS labelled,
    count(*) AS pairs
FROM sources JOIN verdicts USING (experiment, dataset, topic, reference)
GROUP BY experiment, dataset, topic, reference, source;
